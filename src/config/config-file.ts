/** A client's config file, as far as its servers' entries. */
import { WitnessError } from "../errors.ts";
import { at, isObject, objectAt, stringAt, type JsonObject, type JsonPath } from "../wire/json.ts";
import { claudeProjectIn } from "./claude-projects.ts";
import type { ConfigEntry, ConfigFile } from "./entries.ts";
import { hostOf, type ConfigHost } from "./host.ts";
import { layoutOf, type EntryLayout } from "./layout.ts";
import { isServerJson, readServerJson } from "./server-json.ts";
import { switchedOff } from "./switched-off.ts";
import { parseConfig, type ParsedConfig } from "./syntax.ts";

export type { ConfigEntry, ConfigFile };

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

const HOW_TO_WRITE = 'Write each server as "name": { "command": … } or "name": { "url": … }.';

export async function readConfigFile(path: string): Promise<ConfigFile> {
  const parsed = await parseConfig(path);
  const { syntax, value } = parsed;
  if (isServerJson(value)) return { path, syntax, ...readServerJson(parsed) };

  const host = hostOf(path, value);
  const isOff = await switchedOff(path, value, host);
  const byName = new Map<string, ConfigEntry>();
  for (const table of tablesOf(value, host)) {
    for (const entry of entriesAt(parsed, table, host)) {
      byName.set(entry.name, { ...entry, off: isOff(entry) });
    }
  }
  if (byName.size === 0) throw noServerIn(path, value);
  const inputs = at(value, "inputs") ?? at(value, "mcp", "inputs");
  return { path, syntax, host, entries: [...byName.values()], inputs };
}

function tablesOf(value: unknown, host: ConfigHost | undefined): JsonPath[] {
  if (host === "opencode") return [["mcp"]];
  if (host === "goose") return [["extensions"]];
  // Claude Code keeps a project's own servers under its path, and they win over the user's.
  const project = claudeProjectIn(value, process.cwd());
  return project ? [...TABLES, ["projects", project, "mcpServers"]] : TABLES;
}

function entriesAt(parsed: ParsedConfig, table: JsonPath, host?: ConfigHost): ConfigEntry[] {
  const servers = at(parsed.value, ...table) ?? {};
  if (typeof servers !== "object") {
    throw parsed.mistakeAt(table, "must hold servers by name", HOW_TO_WRITE);
  }
  // Continue lists its servers. JSON has no comments, so people write them as members.
  const keys = Array.isArray(servers)
    ? [...servers.keys()]
    : Object.keys(servers).filter(
        (key) => isObject(at(servers, key)) || !/^(\/\/|[_$#])/.test(key),
      );
  const names = new Set<string>();
  return keys.map((key) => {
    const place = [...table, key];
    const fields = objectAt(servers, key);
    if (!fields) throw parsed.mistakeAt(place, "is not a server", HOW_TO_WRITE);
    const name =
      typeof key === "string" ? key : (stringAt(fields, "name") ?? stringAt(fields, "uses"));
    if (name === undefined || names.has(name)) {
      throw parsed.mistakeAt(place, "needs a name of its own", 'Give it one with "name".');
    }
    names.add(name);
    const layout = layoutOf(fields);
    return {
      name,
      place,
      fields,
      layout,
      unsupported: unsupported(fields, layout, host),
      mistake: (field, cause, next) => parsed.mistakeAt([...place, ...field], cause, next),
    };
  });
}

function unsupported(fields: JsonObject, layout: EntryLayout, host?: ConfigHost) {
  const type = stringAt(fields, "type");
  if (type === "ws" || type === "websocket") return "uses WebSocket, which is no transport of MCP";
  if (layout.url || at(fields, ...layout.command)) return undefined;
  if (fields.uses) return "is a block from Continue's hub, and its command is not in this file";
  if (host === "zed") return "comes from a Zed extension, and its command is not in this file";
  if (host === "opencode" && type === undefined) return "is defined in another opencode config";
  const builtIn = ["builtin", "platform", "frontend", "inline_python", "sdk"].includes(type ?? "");
  return builtIn ? "runs inside its host" : undefined;
}

function noServerIn(path: string, value: unknown): WitnessError {
  const elsewhere = Object.entries(objectAt(value, "projects") ?? {})
    .filter(([, project]) => Object.keys(objectAt(project, "mcpServers") ?? {}).length > 0)
    .map(([folder]) => folder);
  return elsewhere.length > 0
    ? new WitnessError(
        `${path} lists no server for this folder.`,
        `Run the command in a project that has some: ${elsewhere.slice(0, 5).join(", ")}.`,
      )
    : new WitnessError(
        `${path} lists no server.`,
        "Give the MCP config of a host, such as .mcp.json or config.toml, or a registry's server.json.",
      );
}
