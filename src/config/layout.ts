/** Where an entry keeps its command, its variables and its URL. Each host has its own names. */
import { isObject, type JsonObject, type JsonPath } from "../wire/json.ts";

export interface EntryLayout {
  /** Missing for an entry that starts a command. */
  url?: string;
  command: JsonPath;
  /** Missing where `command` is a list that holds the arguments too. */
  args?: JsonPath;
  env: JsonPath;
}

/** Gemini CLI may give two of them, and then `url` is the older transport's. */
const URL_FIELDS = ["httpUrl", "serverUrl", "url", "uri"];

export function layoutOf(fields: JsonObject): EntryLayout {
  const local = fields.command && fields.type === "stdio";
  const url = local ? undefined : URL_FIELDS.find((field) => fields[field]);
  // opencode
  if (Array.isArray(fields.command)) return { url, command: ["command"], env: ["environment"] };
  // Zed, in its older form
  if (isObject(fields.command)) {
    return {
      url,
      command: ["command", "path"],
      args: ["command", "args"],
      env: ["command", "env"],
    };
  }
  // Goose
  if (fields.cmd || fields.uri) return { url, command: ["cmd"], args: ["args"], env: ["envs"] };
  return { url, command: ["command"], args: ["args"], env: ["env"] };
}
