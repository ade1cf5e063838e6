/** The same assertion, built as CommonJS. Jest cannot load ES modules by default; a worker can. */
import { AssertionError } from "node:assert";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { WitnessError } from "../errors.ts";
import type { Report } from "../results/report.ts";
import type { AssertOptions, AssertSubject } from "./assert.ts";
import type { WorkerMessage } from "./worker.ts";

function errorOf({ message, report, next }: WorkerMessage & { kind: "thrown" }): Error {
  if (!report) return next === undefined ? new Error(message) : new WitnessError(message, next);
  return Object.defineProperty(new AssertionError({ message }), "report", { value: report });
}

export async function assertConforms(
  subject: AssertSubject,
  { signal, onProgress, ...options }: AssertOptions = {},
): Promise<Report> {
  const workerData = { subject, options };
  const worker = new Worker(join(__dirname, "assert-worker.js"), { workerData, env: process.env });
  const stop = () => worker.postMessage("stop");
  if (signal?.aborted) stop();
  signal?.addEventListener("abort", stop);
  try {
    return await new Promise<Report>((resolve, reject) => {
      worker.on("error", reject).on("message", (message: WorkerMessage) => {
        if (message.kind === "progress") onProgress?.(message.progress);
        else if (message.kind === "held") resolve(message.report);
        else reject(errorOf(message));
      });
    });
  } finally {
    signal?.removeEventListener("abort", stop);
    await worker.terminate();
  }
}
