/** The entry that makes a client connect to the probe. */
import { stringify } from "smol-toml";

export type ProbeConfigEntry = { command: string; args: string[] } | { url: string };

const NAME = "mcp-witness-probe";
const json = (value: unknown) => JSON.stringify(value, null, 2);
const typed = (entry: ProbeConfigEntry) => ({ type: "url" in entry ? "http" : "stdio", ...entry });

/** Where each client keeps its servers, and how it writes one. */
export const CONFIGS = {
  "claude-desktop": {
    file: "claude_desktop_config.json (Settings, Developer, Edit Config)",
    stdioOnly: true,
    write: (entry) => json({ mcpServers: { [NAME]: entry } }),
  },
  "claude-code": {
    file: ".mcp.json in the project",
    write: (entry) => json({ mcpServers: { [NAME]: typed(entry) } }),
  },
  cursor: {
    file: ".cursor/mcp.json in the project or the home folder",
    write: (entry) => json({ mcpServers: { [NAME]: entry } }),
  },
  vscode: {
    file: ".vscode/mcp.json in the workspace",
    write: (entry) => json({ servers: { [NAME]: typed(entry) } }),
  },
  codex: {
    file: "~/.codex/config.toml",
    write: (entry) => stringify({ mcp_servers: { [NAME]: entry } }).trim(),
  },
} satisfies Record<string, ClientConfig>;

export interface ClientConfig {
  file: string;
  stdioOnly?: boolean;
  write(entry: ProbeConfigEntry): string;
}

/** Finds a client however its name is spelt: "VS Code", "vs-code", "vscode". */
export function configFor(client: string): ClientConfig | undefined {
  const bare = (name: string) => name.toLowerCase().replace(/[^a-z]/g, "");
  return Object.entries(CONFIGS).find(([name]) => bare(name) === bare(client))?.[1];
}
