/** Which servers the user has switched off, in the config or in the host's files around it. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { arrayAt, at, type JsonObject } from "../wire/json.ts";
import { claudeProjectsAround } from "./claude-projects.ts";
import type { ConfigHost } from "./host.ts";
import { parseConfig } from "./syntax.ts";

const DENY_LISTS = [
  ["disabledMcpServers"],
  ["disabledMcpjsonServers"],
  ["mcp", "excluded"],
  ["excludeMCPServers"],
];
const ALLOW_LISTS = [["mcp", "allowed"], ["allowMCPServers"]];

export async function switchedOff(
  path: string,
  config: unknown,
  host: ConfigHost | undefined,
): Promise<(entry: { name: string; fields: JsonObject }) => boolean> {
  const folder = dirname(resolve(path));
  const project = basename(path) === ".mcp.json" ? folder : process.cwd();
  const files = [config, ...(await Promise.all(settingsAround(path, host).map(read)))];
  const settings = files.flatMap((file) => [
    file,
    ...claudeProjectsAround(file, project).map((key) => at(file, "projects", key)),
  ]);
  const lists = (places: string[][]) =>
    settings.flatMap((one) => places.map((place) => arrayAt(one, ...place)));
  const denied = new Set(lists(DENY_LISTS).flat());
  const allowed = lists(ALLOW_LISTS).filter((list) => list.length > 0);
  // `gemini mcp disable` writes this file, with the names in lower case.
  const toggles = host === "gemini" ? await read(inHome(".gemini", ENABLEMENT)) : undefined;
  return ({ name, fields }) =>
    fields.disabled === true ||
    fields.enabled === false ||
    denied.has(name) ||
    allowed.some((list) => !list.includes(name)) ||
    at(toggles, name.toLowerCase(), "enabled") === false;
}

const ENABLEMENT = "mcp-server-enablement.json";

const inHome = (...names: string[]) => join(homedir(), ...names);

/** A project's config is shared with the team, so hosts keep one user's choices elsewhere. */
function settingsAround(path: string, host: ConfigHost | undefined): string[] {
  if (host === "gemini") return [inHome(".gemini", "settings.json")];
  if (basename(path) !== ".mcp.json") return [];
  const own = join(dirname(path), ".claude");
  return [
    join(own, "settings.json"),
    join(own, "settings.local.json"),
    inHome(".claude", "settings.json"),
    inHome(".claude.json"),
  ];
}

async function read(path: string): Promise<unknown> {
  return existsSync(path) ? (await parseConfig(path)).value : undefined;
}
