/** Work that outlives the request that started it, in either era. */
import { randomUUID } from "node:crypto";
import { ERROR } from "../../spec/names.ts";
import { has } from "../../spec/revisions.ts";
import { hasEnded } from "../../spec/tasks.ts";
import { isObject, type JsonObject } from "../../wire/json.ts";
import type { Call } from "./call.ts";
import { invalidParams, RpcError } from "./rpc.ts";

export const LONGEST_TTL_MS = 600_000;
const POLL_MS = 100;
const MAX_TASKS = 1000;

export type TaskWork = (call: Call, task: Task) => Promise<JsonObject>;

export class Task {
  readonly id = randomUUID();
  /** What the request itself would have got. */
  readonly outcome: Promise<JsonObject>;
  /** Each hears of every change. */
  readonly listeners = new Set<() => void>();
  readonly #createdAt = new Date();
  readonly #stop = new AbortController();
  /** The tasks of 2025-11-25 name their times otherwise, and a tool error fails them. */
  readonly #legacy: boolean;
  readonly #questions = new Map<string, { request: JsonObject; answer(to: JsonObject): void }>();
  #updatedAt = this.#createdAt;
  #status = "working";
  #ending: JsonObject = {};

  constructor(
    call: Call,
    work: TaskWork,
    private readonly ttlMs = LONGEST_TTL_MS,
  ) {
    this.#legacy = has(call.revision, "tasks");
    const { signal } = this.#stop;
    // The answer that made the task has closed its way back, so the work goes on in silence.
    this.outcome = work({ ...call, signal, notify() {} }, this).catch((error: unknown) => {
      throw signal.aborted ? invalidParams("The task was cancelled.") : error;
    });
    this.outcome.then(
      (result) =>
        this.#change(this.#legacy && result.isError === true ? "failed" : "completed", {
          result: { resultType: "complete", ...result },
        }),
      (thrown: unknown) => {
        const { code, message } =
          thrown instanceof RpcError ? thrown : new RpcError(ERROR.internal, "Internal error.");
        this.#change("failed", { statusMessage: message, error: { code, message } });
      },
    );
  }

  get status(): string {
    return this.#status;
  }

  get expired(): boolean {
    return Date.now() > this.#createdAt.getTime() + this.ttlMs;
  }

  get description(): JsonObject {
    return {
      taskId: this.id,
      status: this.#status,
      createdAt: this.#createdAt.toISOString(),
      lastUpdatedAt: this.#updatedAt.toISOString(),
      ...(this.#legacy
        ? { ttl: this.ttlMs, pollInterval: POLL_MS }
        : { ttlMs: this.ttlMs, pollIntervalMs: POLL_MS }),
    };
  }

  /** The description, with the result, the error or the open questions, as the extension has it. */
  get details(): JsonObject {
    const open = [...this.#questions].map(([key, { request }]) => [key, request] as const);
    const asking = this.#status === "input_required" && { inputRequests: Object.fromEntries(open) };
    return structuredClone({ ...this.description, ...this.#ending, ...asking });
  }

  /** The client's answer, once `tasks/update` brings it. No key may be used twice. */
  ask(key: string, request: JsonObject): Promise<JsonObject> {
    return new Promise((answer, reject) => {
      this.#stop.signal.addEventListener("abort", () => reject(new Error("Cancelled.")));
      this.#questions.set(key, { request, answer });
      this.#change("input_required");
    });
  }

  /** Takes the responses to open questions, and ignores any other. */
  update(responses: JsonObject): void {
    for (const [key, response] of Object.entries(responses)) {
      const question = this.#questions.get(key);
      if (!question) continue;
      if (!isObject(response)) throw invalidParams(`inputResponses.${key} must be an object.`);
      this.#questions.delete(key);
      this.#change(this.#questions.size > 0 ? "input_required" : "working");
      question.answer(response);
    }
  }

  cancel(): void {
    this.#change("cancelled");
    this.#stop.abort();
  }

  #change(status: string, ending: JsonObject = {}): void {
    if (hasEnded(this.#status)) return;
    this.#status = status;
    this.#ending = ending;
    this.#updatedAt = new Date();
    for (const listener of this.listeners) listener();
  }
}

/** The tasks of one session or user, each until its time is up. */
export class TaskStore {
  readonly #tasks = new Map<unknown, Task>();

  get all(): Task[] {
    for (const [id, task] of this.#tasks) {
      if (!task.expired) continue;
      task.cancel();
      this.#tasks.delete(id);
    }
    return [...this.#tasks.values()];
  }

  start(call: Call, work: TaskWork, ttlMs?: number): Task {
    if (this.all.length >= MAX_TASKS) {
      throw new RpcError(ERROR.internal, "There are too many tasks.");
    }
    const task = new Task(call, work, ttlMs);
    this.#tasks.set(task.id, task);
    return task;
  }

  /** Throws the error that an unknown id gets. */
  named({ params }: Call): Task {
    const task = this.#tasks.get(params.taskId);
    if (!task || task.expired) throw invalidParams("There is no such task.");
    return task;
  }
}
