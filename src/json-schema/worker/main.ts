/** The validator's thread. It answers each job on its port, and then wakes the thread that waits. */
import { workerData, type MessagePort } from "node:worker_threads";
import { messageOf } from "../../errors.ts";
import { brief } from "../../wire/json.ts";
import type { Conformance } from "../conformance.ts";
import type { ValidationJob } from "../validator.ts";
import { evaluate } from "./evaluate.ts";

const { port, done } = workerData as { port: MessagePort; done: Int32Array };

function wake(): void {
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
}

function unknown(error: unknown): Conformance {
  const reference = /^Unable to load resource '(.*?)'/.exec(messageOf(error))?.[1];
  const why = reference
    ? `the schema refers to ${brief(reference, 120)}, and we fetch no reference`
    : `the schema cannot be evaluated: ${brief(messageOf(error), 120)}`;
  return { kind: "unknown", why };
}

port.on("message", (job: ValidationJob) => {
  void evaluate(job)
    .catch(unknown)
    .then((outcome) => {
      port.postMessage(outcome);
      wake();
    });
});
wake();
