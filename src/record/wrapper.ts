import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Readable, Writable } from "node:stream";
import { fromBuffer } from "../capture/bytes.ts";
import { redactorFor } from "../capture/redact.ts";
import type { Tape } from "../capture/tape.ts";
import type { StdioTarget } from "../client/target.ts";
import { codeOf, EXIT, messageOf, WitnessError } from "../errors.ts";
import { Recorder, type RecordOptions } from "./recording.ts";

export interface RecordStdioOptions extends RecordOptions {
  /** The client's ends of the three streams. Our own process's, unless given. */
  streams?: { stdin: Readable; stdout: Writable; stderr: Writable };
}

export interface RecordedProcess {
  kill(signal: NodeJS.Signals): void;
  /** Resolves once the server has exited and the capture is complete. */
  exited: Promise<{ code: number | null; signal: NodeJS.Signals | null }>;
}

/** After the server's exit, how long a descendant that shares its output may stay silent. */
const DRAIN_MS = 250;

/** Runs a server, and passes its streams through unchanged. */
export async function recordStdio(
  target: StdioTarget,
  options: RecordStdioOptions,
): Promise<RecordedProcess> {
  const recording = new Recorder(options, redactorFor(target), []);
  try {
    const server = await relayStdio(target, options.streams ?? process, recording.tape);
    return { ...server, exited: server.exited.finally(() => recording.close()) };
  } catch (error) {
    recording.close();
    throw error;
  }
}

/** The same, with the frames on a tape. */
export async function relayStdio(
  target: StdioTarget,
  { stdin, stdout, stderr }: NonNullable<RecordStdioOptions["streams"]>,
  tape: Tape,
): Promise<RecordedProcess> {
  const env = { ...process.env, ...target.env };
  const channel = tape.open();
  channel({ kind: "spawn", command: target.command });
  let child: ChildProcessWithoutNullStreams;
  try {
    child = await start(target, env);
  } catch (error) {
    throw notStarted(target, error);
  }

  const pass = (kind: "stdin" | "stdout" | "stderr", from: Readable, to: Writable) => {
    from.on("data", (bytes: Buffer) => channel({ kind, ...fromBuffer(bytes) }));
    from.pipe(to, { end: kind === "stdin" });
    // Closing our end lets the writer meet the same broken pipe as it would without us.
    to.on("error", () => from.destroy());
  };
  pass("stdin", stdin, child.stdin);
  pass("stdout", child.stdout, stdout);
  pass("stderr", child.stderr, stderr);
  stdin.on("end", () => channel({ kind: "eof" }));

  const exited = new Promise<Awaited<RecordedProcess["exited"]>>((resolve) => {
    let draining: NodeJS.Timeout | undefined;
    child.on("exit", () => {
      draining = setInterval(() => {
        if (stdout.writableNeedDrain) return;
        // If we were busy when the time ran out, its last lines may be waiting to be read.
        setImmediate(() => [child.stdout, child.stderr].forEach((stream) => stream.destroy()));
      }, DRAIN_MS);
      child.stdout.on("data", () => draining?.refresh());
    });
    child.on("close", (code, signal) => {
      clearInterval(draining);
      stdin.unpipe(child.stdin);
      channel({ kind: "exit", code, signal });
      resolve({ code, signal });
    });
  });
  return { kill: (signal) => void child.kill(signal), exited };
}

/** It stays in our process group, with our environment, as it would in the client's. */
async function start(
  { command: [program = "", ...args], cwd }: StdioTarget,
  env: NodeJS.ProcessEnv,
) {
  const run =
    process.platform === "win32" ? ((await import("cross-spawn")).default as typeof spawn) : spawn;
  const child = run(program, args, { cwd, env, windowsHide: true });
  await once(child, "spawn");
  return child;
}

function notStarted({ command: [program], cwd }: StdioTarget, error: unknown): WitnessError {
  const causes: Record<string, string> = {
    ENOENT: cwd && !existsSync(cwd) ? `there is no folder ${cwd}` : "there is no such program",
    EACCES: "permission denied",
  };
  return new WitnessError(
    `Cannot start ${program}: ${causes[codeOf(error) ?? ""] ?? messageOf(error)}.`,
    "Check the command's spelling, PATH and --cwd.",
    EXIT.noVerdict,
  );
}
