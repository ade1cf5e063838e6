/** Runs somebody's MCP client against a server of ours. */
import { once } from "node:events";
import { messageOf } from "../errors.ts";
import { launch } from "./processes.ts";
import type { StdioTarget } from "./target.ts";

/** Where the client finds the server: a URL, or the path of a program that takes no arguments. */
export type ServerAddress = { url: string } | { command: string };

export interface RunningClient {
  /** The end of what it has printed so far. */
  readonly output: { stdout: string; stderr: string };
  /** Resolves when it has ended. `how` completes "The client …", as in "exited with 1". */
  readonly ended: Promise<{ ok: boolean; how: string }>;
  /** Whether it has steps left to take. We know that only where we play its model. */
  isWorking?(): boolean;
  /** Whether it has asked its model, and offered it none of the server's tools. */
  lostTools?(): boolean;
  /** Ends it and whatever it started. */
  stop(): Promise<void>;
}

export interface ClientProgram {
  /** The kinds of address that it can be given. */
  takes: readonly ("url" | "command")[];
  start(server: ServerAddress): RunningClient | Promise<RunningClient>;
}

/** A line for the shell, or a program and its arguments. `{url}` or `{command}` stands for the server. */
export type ClientCommand = string | readonly string[];

const EXIT_GRACE_MS = 500;
const KEPT_OUTPUT = 100_000;

export function commandClient(command: ClientCommand): ClientProgram {
  const line = [command].flat().join(" ");
  return {
    takes: (["url", "command"] as const).filter((kind) => line.includes(`{${kind}}`)),
    start: (server) => runClient({ command: wordsOf(command, server) }),
  };
}

function wordsOf(command: ClientCommand, server: ServerAddress): string[] {
  const [name, value] = "url" in server ? ["{url}", server.url] : ["{command}", server.command];
  if (typeof command !== "string") return command.map((word) => word.replaceAll(name, () => value));
  // A URL's path may come from a capture, and must not reach the shell as syntax.
  const escape = (char: string) => `%${char.charCodeAt(0).toString(16).padStart(2, "0")}`;
  const inert = "url" in server ? value.replace(/[^\w%+,./:=?@-]/g, escape) : value;
  const shell = process.platform === "win32" ? ["cmd.exe", "/d", "/s", "/c"] : ["sh", "-c"];
  return [...shell, command.replaceAll(name, () => inert)];
}

/** Without `input`, the standard input stays open. */
export function runClient(target: StdioTarget, input?: string): RunningClient {
  const family = launch(target);
  if (input !== undefined) family.child.stdin.on("error", () => {}).end(input);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    family.child[name].setEncoding("utf8").on("data", (text: string) => {
      output[name] = (output[name] + text).slice(-KEPT_OUTPUT);
    });
  }
  const ended = once(family.child, "close").then(
    ([code, signal]) => ({
      ok: code === 0,
      how: signal ? `died of ${signal}` : `exited with ${code}`,
    }),
    (error: unknown) => ({ ok: false, how: `could not start (${messageOf(error)})` }),
  );
  return {
    output,
    ended,
    async stop() {
      family.kill("SIGTERM");
      const timer = setTimeout(() => family.kill("SIGKILL"), EXIT_GRACE_MS);
      await ended;
      clearTimeout(timer);
      family.kill("SIGKILL");
    },
  };
}
