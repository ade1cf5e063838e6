/** Runs the assertion for `require.cts`. */
import { parentPort, workerData } from "node:worker_threads";
import { messageOf } from "../errors.ts";
import type { Progress } from "../engine/runner/options.ts";
import type { Report } from "../results/report.ts";
import { assertConforms, type AssertOptions, type AssertSubject } from "./assert.ts";

export type WorkerMessage =
  | { kind: "progress"; progress: Progress }
  | { kind: "held"; report: Report }
  | { kind: "thrown"; message: string; report?: Report; next?: string };

const post = (message: WorkerMessage) => parentPort?.postMessage(message);
const { subject, options } = workerData as { subject: AssertSubject; options: AssertOptions };

const stop = new AbortController();
parentPort?.once("message", () => stop.abort());

try {
  const onProgress = (progress: Progress) => post({ kind: "progress", progress });
  const report = await assertConforms(subject, { ...options, signal: stop.signal, onProgress });
  post({ kind: "held", report });
} catch (error) {
  const { report, next } = error as { report?: Report; next?: string };
  post({ kind: "thrown", message: messageOf(error), report, next });
}
