/** Tasks for tool calls, as 2025-11-25 has them. Each belongs to the session that made it. */
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { ERROR, META } from "../../../spec/names.ts";
import { has, revisionsWith } from "../../../spec/revisions.ts";
import { arrayAt, at, isObject, objectAt, stringAt, type JsonObject } from "../../../wire/json.ts";
import type { Call } from "../../kit/call.ts";
import { textResult, type Tool } from "../../kit/definition.ts";
import type { Layer } from "../../kit/layer.ts";
import { page } from "../../kit/methods/pagination.ts";
import { invalidParams, RpcError } from "../../kit/rpc.ts";
import type { ServerSession } from "../../kit/session.ts";
import { ORDERS } from "../orders/book.ts";
import { objectSchema } from "../orders/tools.ts";
import type { Module } from "../switches.ts";

const CAPABILITY = { list: {}, cancel: {}, requests: { tools: { call: {} } } };
const WORK_MS = 300;
const LONGEST_TTL_MS = 600_000;
const MAX_TASKS = 1000;

function slowTool(name: string, taskSupport: string): Tool {
  const description = "Counts the orders, and takes its time.";
  return {
    listing: {
      name,
      description,
      inputSchema: objectSchema(),
      annotations: { readOnlyHint: true },
      execution: { taskSupport },
    },
    async run(_, { signal, params }) {
      if (params.task) await sleep(WORK_MS, undefined, { signal });
      return textResult(`There are ${ORDERS.length} orders.`);
    },
  };
}

class Task {
  readonly id = randomUUID();
  readonly #createdAt = new Date();
  readonly #stop = new AbortController();
  readonly #ttl: number;
  #updatedAt = this.#createdAt;
  #status = "working";
  /** What the request itself would have got. */
  readonly outcome: Promise<JsonObject>;

  constructor(call: Call, run: (call: Call) => Promise<JsonObject>) {
    const asked = at(call.params, "task", "ttl");
    this.#ttl = Math.min(typeof asked === "number" ? Math.max(0, asked) : Infinity, LONGEST_TTL_MS);
    const { signal } = this.#stop;
    // The answer that made the task has closed its way back, so the work goes on in silence.
    this.outcome = run({ ...call, signal, notify() {} }).catch((error: unknown) => {
      throw signal.aborted ? invalidParams("The task was cancelled.") : error;
    });
    this.outcome.then(
      (result) => this.#end(result.isError === true ? "failed" : "completed"),
      () => this.#end("failed"),
    );
  }

  get expired(): boolean {
    return Date.now() > this.#createdAt.getTime() + this.#ttl;
  }

  get description(): JsonObject {
    const [createdAt, lastUpdatedAt] = [
      this.#createdAt.toISOString(),
      this.#updatedAt.toISOString(),
    ];
    return {
      taskId: this.id,
      status: this.#status,
      createdAt,
      lastUpdatedAt,
      ttl: this.#ttl,
      pollInterval: 100,
    };
  }

  cancel(): JsonObject {
    if (this.#status !== "working") throw invalidParams(`The task is already ${this.#status}.`);
    this.#end("cancelled");
    this.#stop.abort();
    return this.description;
  }

  #end(status: string): void {
    if (this.#status !== "working") return;
    this.#status = status;
    this.#updatedAt = new Date();
  }
}

function callTool(
  call: Call,
  next: (call: Call) => Promise<JsonObject>,
  known: Map<string, Task>,
): JsonObject | Promise<JsonObject> {
  const tool = call.server.definition.tools.find(
    ({ listing }) => listing.name === call.params.name,
  );
  const support = stringAt(tool?.listing, "execution", "taskSupport") ?? "forbidden";
  if (tool && support === (call.params.task ? "forbidden" : "required")) {
    throw new RpcError(ERROR.methodNotFound, `For this tool, a task is ${support}.`);
  }
  if (!tool || !call.params.task) return next(call);
  if (known.size >= MAX_TASKS) throw new RpcError(ERROR.internal, "There are too many tasks.");
  const task = new Task(call, next);
  known.set(task.id, task);
  return { task: task.description };
}

function taskMethods(): Layer {
  const bySession = new WeakMap<ServerSession, Map<string, Task>>();
  return {
    async method(call, next) {
      const { method, params, session } = call;
      if (!has(call.revision, "tasks") || !session) return next(call);
      const known = bySession.get(session) ?? new Map<string, Task>();
      bySession.set(session, known);
      for (const [id, { expired }] of known) if (expired) known.delete(id);

      if (method === "tools/call") return callTool(call, next, known);
      if (method === "tasks/list")
        return page(
          call,
          "tasks",
          [...known.values()].map((task) => task.description),
        );
      if (!/^tasks\/(get|cancel|result)$/.test(method)) return next(call);
      const task = known.get(stringAt(params, "taskId") ?? "");
      if (!task) throw invalidParams("There is no such task.");
      if (method !== "tasks/result")
        return method === "tasks/get" ? task.description : task.cancel();
      const result = await task.outcome;
      return {
        ...result,
        _meta: { ...objectAt(result, "_meta"), [META.relatedTask]: { taskId: task.id } },
      };
    },
  };
}

export const tasks: Module = {
  name: "tasks",
  summary: "Runs count_orders as a task on request, and audit_orders only as one.",
  revisions: revisionsWith("tasks"),
  fresh: taskMethods,
  setup: ({ tools }) =>
    void tools.push(slowTool("count_orders", "optional"), slowTool("audit_orders", "required")),
  outgoing({ result }, { request, revision }) {
    if (!isObject(result)) return;
    const offered = revision !== undefined && has(revision, "tasks");
    if (request?.method === "initialize" && offered) {
      result.capabilities = {
        ...objectAt(result, "capabilities"),
        tasks: structuredClone(CAPABILITY),
      };
    } else if (request?.method === "tools/list" && !offered) {
      result.tools = arrayAt(result, "tools").map((tool) =>
        isObject(tool) ? { ...tool, execution: undefined } : tool,
      );
    }
  },
};
