/** How each host starts a server's command, as of December 2026. docs/configs.md says how we know. */
import type { ConfigHost } from "./host.ts";

export interface LaunchHabits {
  name: string;
  basis: "measured" | "documented" | "reported";
  /**
   * Where the host's own variables come from: the terminal that started it, the desktop, or a login
   * shell that it runs for the purpose.
   */
  environment: "terminal" | "desktop" | "login-shell";
  /** Whether it hands this variable of its own on. It hands on all, unless given. */
  passes?: (name: string) => boolean;
  /** It starts commands in the project that is open, whichever config names them. */
  inProject?: boolean;
  /** It reads no `cwd` in an entry. */
  ignoresCwd?: boolean;
  /** It passes `${NAME}`, `~` and a command with spaces on as they are written. */
  literal?: boolean;
  /** How an entry refers to a variable of the host's. */
  reference?: (name: string) => string;
  /** The longest that it waits for a first answer. */
  limitMs?: number;
  /** The field in which an entry sets that limit, and the field's unit. */
  limitField?: { name: string; unitMs: number };
}

const WINDOWS_VARIABLES = `APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT
  PROCESSOR_ARCHITECTURE PROGRAMFILES SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE`;

function only(names: string): (name: string) => boolean {
  const windows = process.platform === "win32";
  const kept = new Set((windows ? WINDOWS_VARIABLES : names).split(/\s+/));
  return (name) => kept.has(windows ? name.toUpperCase() : name);
}

/** What the TypeScript SDK passes on, unless a host tells it otherwise. */
export const isBasicVariable = only("HOME LOGNAME PATH SHELL TERM USER");

const editor = (name: string): LaunchHabits => ({
  name,
  basis: "reported",
  environment: "login-shell",
});

const HABITS: Record<ConfigHost, LaunchHabits> = {
  "claude-desktop": {
    name: "Claude Desktop",
    basis: "reported",
    environment: "desktop",
    passes: isBasicVariable,
    ignoresCwd: true,
    literal: true,
    limitMs: 60_000,
  },
  "claude-code": {
    name: "Claude Code",
    basis: "reported",
    environment: "terminal",
    inProject: true,
    limitMs: 30_000,
  },
  codex: {
    name: "Codex",
    basis: "measured",
    environment: "terminal",
    passes: only("HOME LANG LC_ALL LOGNAME PATH SHELL TERM TMPDIR TZ USER __CF_USER_TEXT_ENCODING"),
    inProject: true,
    literal: true,
    limitMs: 30_000,
    limitField: { name: "startup_timeout_sec", unitMs: 1000 },
  },
  gemini: {
    name: "Gemini CLI",
    basis: "measured",
    environment: "terminal",
    passes: (name) => !/TOKEN|SECRET|PASSWORD|KEY|AUTH|CREDENTIAL|CERT/i.test(name),
    inProject: true,
    reference: (name) => `$${name}`,
    limitMs: 600_000,
    limitField: { name: "timeout", unitMs: 1 },
  },
  opencode: {
    name: "opencode",
    basis: "measured",
    environment: "terminal",
    inProject: true,
    limitMs: 30_000,
    limitField: { name: "timeout", unitMs: 1 },
  },
  goose: {
    name: "Goose",
    basis: "reported",
    environment: "terminal",
    inProject: true,
    limitField: { name: "timeout", unitMs: 1000 },
  },
  continue: {
    ...editor("Continue"),
    passes: isBasicVariable,
    inProject: true,
    limitField: { name: "connectionTimeout", unitMs: 1 },
  },
  vscode: editor("VS Code"),
  cursor: editor("Cursor"),
  windsurf: editor("Windsurf"),
  zed: { ...editor("Zed"), inProject: true, ignoresCwd: true },
};

/** For a config that does not show its host. What starts in this way starts in all of them. */
const STRICTEST: LaunchHabits = {
  name: "a desktop host such as Claude Desktop",
  basis: "reported",
  environment: "desktop",
  passes: isBasicVariable,
  limitMs: 60_000,
};

export function launchHabitsOf(host: ConfigHost | undefined): LaunchHabits {
  return host ? HABITS[host] : STRICTEST;
}
