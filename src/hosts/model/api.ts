/** What the mock model needs of a model's API. */
import type { Json, JsonObject } from "../../wire/json.ts";

/** A tool as the model is told of it. */
export interface SentTool {
  name: string;
  /** The group that it is listed in, where the API has groups. */
  namespace?: string;
  description?: string;
  schema?: Json;
}

export interface ModelRequest {
  tools: SentTool[];
  /** What the model is told that each earlier call returned, by the call's id. */
  results: Map<string, string>;
  /** Everything else that the model reads: its instructions, and the conversation. */
  text: string;
}

export interface ModelCall {
  id: string;
  tool: SentTool;
  args: JsonObject;
}

export interface ModelApi {
  /** Matches the path of a request for the model's next turn. */
  path: RegExp;
  read(body: Json): ModelRequest;
  /** The events of a turn that makes this call or, without one, ends the conversation. */
  events(call: ModelCall | undefined): string[];
}

export const LAST_WORDS = "Done.";

/** Every string in a value, one to a line. */
export function textIn(value: Json | undefined): string {
  if (typeof value === "string") return value;
  if (typeof value !== "object" || value === null) return "";
  return Object.values(value).map(textIn).filter(Boolean).join("\n");
}

/** A tool's name with that of its group. */
export function fullName({ namespace, name }: SentTool): string {
  return namespace === undefined ? name : `${namespace}__${name}`;
}
