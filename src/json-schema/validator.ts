/**
 * Runs the validator in a thread of its own, which starts at the first need. Rules are synchronous
 * and the library is not, a runaway pattern can only be stopped from outside, and the library's
 * settings are global, so ours must not reach a program that imports us.
 */
import { createRequire } from "node:module";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import type { Json, JsonObject } from "../wire/json.ts";
import type { Conformance, Validator } from "./fit.ts";
import type { Dialect } from "./dialects.ts";

/** A pattern or a nest of `anyOf` from a peer can take for ever. */
const TIME_LIMIT_MS = 2000;
/** Loading is our own work, so it does not count against a schema. */
const START_LIMIT_MS = 30_000;

export interface ValidationJob {
  /** As JSON text, by which the thread finds what it has compiled. */
  schema: string;
  dialect: Dialect;
  value: Json;
}

class ValidatorThread {
  readonly #channel = new MessageChannel();
  /** The thread sets it to 1 when it has loaded, and after each job. */
  readonly #done = new Int32Array(new SharedArrayBuffer(4));
  readonly #worker = new Worker(createRequire(import.meta.url).resolve("#schema-worker"), {
    workerData: { port: this.#channel.port2, done: this.#done },
    transferList: [this.#channel.port2],
    execArgv: [],
  });

  constructor() {
    this.#worker.unref();
    if (!this.#wait(START_LIMIT_MS)) throw new Error("The JSON Schema validator did not start");
  }

  /** Undefined when the time ran out, which ends the thread. */
  run(job: ValidationJob): Conformance | undefined {
    this.#channel.port1.postMessage(job);
    if (!this.#wait(TIME_LIMIT_MS)) return void this.#worker.terminate();
    return receiveMessageOnPort(this.#channel.port1)?.message as Conformance;
  }

  #wait(ms: number): boolean {
    const until = performance.now() + ms;
    while (Atomics.exchange(this.#done, 0, 0) === 0) {
      if (Atomics.wait(this.#done, 0, 0, until - performance.now()) === "timed-out") return false;
    }
    return true;
  }
}

let thread: ValidatorThread | undefined;

/** A schema that has once run out of time is not tried again. */
export function validatorFor(schema: JsonObject, dialect: Dialect): Validator {
  let text: string | undefined;
  let tooSlow = false;
  return (value: Json) => {
    if (!tooSlow) {
      thread ??= new ValidatorThread();
      text ??= JSON.stringify(schema);
      const outcome = thread.run({ schema: text, dialect, value });
      if (outcome) return outcome;
      thread = undefined;
      tooSlow = true;
    }
    return { kind: "unknown", why: `evaluating the schema took over ${TIME_LIMIT_MS / 1000} s` };
  };
}
