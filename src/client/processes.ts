/** Starts commands so that neither they nor their descendants outlive us. */
import { spawn, spawnSync, type ChildProcessWithoutNullStreams } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { ENDING_SIGNALS } from "./signals.ts";
import type { StdioTarget } from "./target.ts";

const WINDOWS = process.platform === "win32";
/** Descendants inherit this variable, by which we find those that left the process group. */
const MARK = "MCP_WITNESS_LAUNCH";

export interface Family {
  child: ChildProcessWithoutNullStreams;
  /** Signals the command and its descendants. */
  kill(signal: "SIGTERM" | "SIGKILL"): void;
}

const living = new Set<Family>();
let launches = 0;

function killAll(): void {
  for (const family of living) family.kill("SIGKILL");
}

/** A signal that nobody handles ends us without an `exit` event. */
function onSignal(signal: NodeJS.Signals): void {
  // Other listeners may also count the listeners, to learn whether the signal is theirs to act on.
  process.off(signal, onSignal);
  if (process.listenerCount(signal) > 0) return;
  killAll();
  process.kill(process.pid, signal);
}

function watchForOurEnd(watching: boolean): void {
  process.off("exit", killAll);
  for (const signal of ENDING_SIGNALS) process.off(signal, onSignal);
  if (!watching) return;
  process.on("exit", killAll);
  for (const signal of ENDING_SIGNALS) process.prependListener(signal, onSignal);
}

export function launch(target: StdioTarget): Family {
  const {
    command: [program = "", ...args],
    env,
    onlyEnv,
    cwd,
  } = target;
  const mark = `${process.pid}-${Date.now()}-${++launches}`;
  const start = WINDOWS ? (createRequire(import.meta.url)("cross-spawn") as typeof spawn) : spawn;
  const child = start(program, args, {
    cwd,
    env: { ...(onlyEnv ? {} : process.env), ...env, [MARK]: mark },
    detached: !WINDOWS,
    windowsHide: true,
  });
  const family: Family = {
    child,
    kill(signal) {
      if (!living.has(family)) return;
      if (child.pid !== undefined) signalFamily(child.pid, mark, signal);
      if (signal === "SIGKILL") living.delete(family);
      if (living.size === 0) watchForOurEnd(false);
    },
  };
  if (living.size === 0) watchForOurEnd(true);
  living.add(family);
  return family;
}

function signalFamily(pid: number, mark: string, signal: NodeJS.Signals): void {
  if (WINDOWS) {
    spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { stdio: "ignore" });
    return;
  }
  for (const id of [-pid, ...(signal === "SIGKILL" ? marked(mark) : [])]) {
    try {
      process.kill(id, signal);
    } catch {
      // It has gone already.
    }
  }
}

function marked(mark: string): number[] {
  const entry = `${MARK}=${mark}\0`;
  const holdsMark = (pid: string): boolean => {
    try {
      return readFileSync(`/proc/${pid}/environ`).includes(entry);
    } catch {
      return false;
    }
  };
  try {
    return readdirSync("/proc")
      .filter((name) => /^\d+$/.test(name) && holdsMark(name))
      .map(Number);
  } catch {
    // Without /proc, the process group is all that we can reach.
    return [];
  }
}
