/** Runs real jq in a thread of its own, because a filter can loop and jq cannot be interrupted. */
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { messageOf } from "../errors.ts";

export type JqOutcome =
  | { kind: "outputs"; lines: string[] }
  /** The filter is not jq. */
  | { kind: "invalid"; message: string; line: number }
  /** The filter stopped with an error, its own or jq's. */
  | { kind: "error"; message: string }
  /** It ran out of time or memory. */
  | { kind: "gave-up"; message: string };

interface Raw {
  stdout: string;
  stderr: string;
  exitCode: number;
}

const COMPILE_ERROR = 3;
const THREAD = `
  const { parentPort, workerData } = require("node:worker_threads");
  require(workerData).loadJq().then((jq) => {
    parentPort.on("message", ({ input, filter }) => {
      parentPort.postMessage(jq.raw(input, "\\n" + filter, ["-c"]));
    });
    parentPort.postMessage("ready");
  });
`;

/** Runs one filter at a time. */
export class Jq {
  #thread: Promise<Worker> | undefined;

  constructor(private readonly deadlineMs: number) {}

  /** With no input, jq compiles the filter and runs nothing. */
  async run(filter: string, input?: unknown): Promise<JqOutcome> {
    const thread = await (this.#thread ??= start());
    thread.postMessage({ filter, input: input === undefined ? " " : JSON.stringify(input) });
    try {
      return outcomeOf(await reply<Raw>(thread, this.deadlineMs));
    } catch (error) {
      await this.close();
      return { kind: "gave-up", message: messageOf(error) };
    }
  }

  async close(): Promise<void> {
    const thread = this.#thread;
    this.#thread = undefined;
    await (await thread)?.terminate();
  }
}

async function start(): Promise<Worker> {
  const workerData = createRequire(import.meta.url).resolve("jq-wasm");
  // The host's own flags, such as --input-type, would change how the thread's source is read.
  const thread = new Worker(THREAD, { eval: true, workerData, execArgv: [], stderr: true });
  await reply(thread, 60_000);
  return thread;
}

async function reply<T>(thread: Worker, deadlineMs: number): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<T>((resolve, reject) => {
      const late = () => reject(new Error(`it was still running after ${deadlineMs / 1000} s`));
      timer = setTimeout(late, deadlineMs);
      thread.once("message", resolve).once("error", reject);
    });
  } finally {
    clearTimeout(timer);
    thread.removeAllListeners("error").on("error", () => {});
  }
}

function outcomeOf({ stdout, stderr, exitCode }: Raw): JqOutcome {
  if (exitCode === 0) return { kind: "outputs", lines: stdout.split("\n").filter(Boolean) };
  const first = stderr.split("\n").find((line) => line.startsWith("jq: error")) ?? stderr.trim();
  const message = first.replace(/^jq: error( \(at [^)]*\))?:? */, "");
  if (exitCode !== COMPILE_ERROR) return { kind: "error", message };
  // The thread puts a line before the filter, or one that begins with a minus would be a flag.
  const line = Math.max(1, Number(/, line (\d+)/.exec(message)?.[1] ?? 0) - 1);
  return { kind: "invalid", message: message.replace(/ at <top-level>.*/, ""), line };
}
