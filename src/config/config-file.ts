/** A client's config file, as far as its servers' entries. */
import { WitnessError } from "../errors.ts";
import { MIB, readText } from "../files.ts";
import { JsonFile } from "../wire/json-file.ts";
import {
  at,
  formatPath,
  isObject,
  objectAt,
  type JsonObject,
  type JsonPath,
} from "../wire/json.ts";

export interface ConfigEntry {
  name: string;
  fields: JsonObject;
  /** A mistake in one of its fields, with the line. It never repeats a value. */
  mistake(field: JsonPath, cause: string, next: string): WitnessError;
}

export interface ConfigFile {
  path: string;
  syntax: "json" | "toml";
  entries: ConfigEntry[];
  /** The `inputs` of VS Code. */
  inputs: unknown;
}

interface Source {
  value: unknown;
  mistakeAt(path: JsonPath, cause: string, next: string): WitnessError;
}

const MAX_CONFIG_BYTES = 64 * MIB;

/** Where each program keeps its servers. */
const TABLES: JsonPath[] = [
  ["mcpServers"],
  ["servers"],
  ["mcp_servers"],
  ["mcp", "servers"],
  ["mcp.servers"],
  ["customizations", "vscode", "mcp", "servers"],
  ["context_servers"],
];

export async function readConfigFile(path: string): Promise<ConfigFile> {
  const text = readText(path, MAX_CONFIG_BYTES);
  const toml = /\.toml$/i.test(path) || (!/^\s*[{/]/.test(text) && /^\s*\[mcp_servers/m.test(text));
  const source = toml ? await tomlSource(path, text) : jsonSource(path, text);
  const byName = new Map<string, ConfigEntry>();
  // Claude Code keeps a project's own servers under its path, and they win over the user's.
  for (const table of [...TABLES, ["projects", process.cwd(), "mcpServers"]]) {
    for (const entry of entriesAt(source, table)) byName.set(entry.name, entry);
  }
  if (byName.size === 0) {
    throw new WitnessError(
      `${path} lists no server.`,
      'Give a client\'s config, with servers under "mcpServers", "servers" or [mcp_servers.NAME].',
    );
  }
  const inputs = at(source.value, "inputs") ?? at(source.value, "mcp", "inputs");
  return { path, syntax: toml ? "toml" : "json", entries: [...byName.values()], inputs };
}

function entriesAt(source: Source, table: JsonPath): ConfigEntry[] {
  const servers = at(source.value, ...table) ?? {};
  const next = 'Write each server as "name": { "command": … } or "name": { "url": … }.';
  if (!isObject(servers)) throw source.mistakeAt(table, "must hold servers by name", next);
  // JSON has no comments, so people write them as members.
  const names = Object.keys(servers).filter(
    (name) => isObject(servers[name]) || !/^(\/\/|[_$#])/.test(name),
  );
  return names.map((name) => {
    const fields = objectAt(servers, name);
    if (!fields) throw source.mistakeAt([...table, name], "is not a server", next);
    return {
      name,
      fields,
      mistake: (field, cause, fix) => source.mistakeAt([...table, name, ...field], cause, fix),
    };
  });
}

function jsonSource(path: string, text: string): Source {
  const next = "Mend it there. Comments and trailing commas are fine; a backslash must be doubled.";
  const file = new JsonFile(path, text, next);
  return { value: file.value, mistakeAt: (...mistake) => file.mistakeAt(...mistake) };
}

async function tomlSource(path: string, text: string): Promise<Source> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    return {
      value: parse(text, { integersAsBigInt: "asNeeded" }),
      mistakeAt: (place, cause, next) =>
        new WitnessError(`${path}:${tomlLine(text, place)}: ${formatPath(place)} ${cause}.`, next),
    };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the lines around it, which may hold a secret.
    const cause = error.message.split("\n")[0]?.replace("Invalid TOML document: ", "");
    throw new WitnessError(`${path}:${error.line}: this is not TOML (${cause}).`, "Mend it there.");
  }
}

/** The parser keeps no positions, so this looks for each key in turn, after the one before it. */
function tomlLine(text: string, place: JsonPath): number {
  const keys = text
    .split(/\r?\n/)
    .map((line) =>
      (/^\s*(?:\[([^\]]*)\]|([^=#]+)=)/.exec(line)?.slice(1).join("") ?? "").replace(/["'\s]/g, ""),
    );
  let line = 0;
  for (const step of place.filter((key) => typeof key === "string")) {
    const wanted = `.${step.replace(/["'\s]/g, "")}.`;
    const found = keys.findIndex((key, index) => index >= line && `.${key}.`.includes(wanted));
    if (found !== -1) line = found;
  }
  return line + 1;
}
