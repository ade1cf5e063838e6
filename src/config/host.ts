/** Which program a config belongs to, and which project. */
import { homedir } from "node:os";
import { basename, dirname, resolve } from "node:path";
import { at, objectAt, stringAt } from "../wire/json.ts";

const BY_PATH = {
  "claude-desktop": /claude_desktop_config[^/]*$/,
  "claude-code": /\/\.(mcp|claude)\.json$/,
  cursor: /\/\.cursor\/[^/]+$/,
  windsurf: /\/windsurf\/mcp_config\.json$/,
  vscode: /\/(\.vscode|\.devcontainer|Code[^/]*\/User)\/[^/]+$/,
  gemini: /\/\.gemini\/[^/]+$/,
  codex: /\/\.codex\/[^/]+$/,
  opencode: /\/opencode\.jsonc?$/,
  zed: /\/\.?zed\/settings\.json$/i,
  continue: /\/\.continue\/(mcpServers\/)?[^/]+$/,
  goose: /\/goose\/(config\/)?config\.ya?ml$/,
};

export type ConfigHost = keyof typeof BY_PATH;

export function hostOf(path: string, value: unknown): ConfigHost | undefined {
  const slashed = resolve(path).replaceAll("\\", "/");
  const hosts = Object.keys(BY_PATH) as ConfigHost[];
  return hosts.find((host) => BY_PATH[host].test(slashed)) ?? hostByShape(value);
}

/** For a copy of a config under another name. */
function hostByShape(value: unknown): ConfigHost | undefined {
  const some = (table: string, test: (entry: unknown) => unknown) =>
    Object.values(objectAt(value, table) ?? {}).some(test);
  if (at(value, "mcp_servers")) return "codex";
  if (at(value, "context_servers")) return "zed";
  if (Array.isArray(at(value, "mcpServers"))) return "continue";
  if (at(value, "projects")) return "claude-code";
  if (some("mcp", (entry) => /^(local|remote)$/.test(stringAt(entry, "type") ?? ""))) {
    return "opencode";
  }
  if (at(value, "servers") ?? at(value, "mcp", "servers") ?? at(value, "mcp.servers")) {
    return "vscode";
  }
  if (at(value, "mcp", "excluded") ?? at(value, "mcp", "allowed")) return "gemini";
  if (at(value, "mcpServers")) {
    return some("mcpServers", (entry) => at(entry, "httpUrl")) ? "gemini" : undefined;
  }
  return some("extensions", (entry) => stringAt(entry, "type")) ? "goose" : undefined;
}

const HOST_FOLDER = /^\.(vscode|cursor|gemini|codex|zed|devcontainer|continue|opencode)$/;

/** The project whose own config this is. A config in the home folder belongs to none. */
export function projectOf(config: string): string | undefined {
  const folder = dirname(resolve(config)).replace(/(?<=\.continue)[/\\]mcpServers$/, "");
  if (HOST_FOLDER.test(basename(folder))) {
    return dirname(folder) === homedir() ? undefined : dirname(folder);
  }
  const name = basename(config);
  const opencode = /^opencode\.jsonc?$/.test(name) && basename(folder) !== "opencode";
  return name === ".mcp.json" || opencode ? folder : undefined;
}

/** What `${workspaceFolder}` stands for. The user's own config serves whichever project is open. */
export function workspaceOf(config: string): string {
  const folder = dirname(resolve(config));
  return projectOf(config) ?? (HOST_FOLDER.test(basename(folder)) ? process.cwd() : folder);
}
