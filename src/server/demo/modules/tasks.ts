/** Tasks for tool calls: as 2025-11-25 has them, and later as the extension does. */
import { setTimeout as sleep } from "node:timers/promises";
import { ERROR, META } from "../../../spec/names.ts";
import { eraOf, has, span } from "../../../spec/revisions.ts";
import { hasEnded } from "../../../spec/tasks.ts";
import { arrayAt, at, isObject, objectAt, stringAt, type JsonObject } from "../../../wire/json.ts";
import type { Call } from "../../kit/call.ts";
import { textResult, type Tool } from "../../kit/definition.ts";
import { canAsk } from "../../kit/input.ts";
import type { Layer } from "../../kit/layer.ts";
import { page } from "../../kit/methods/pagination.ts";
import { invalidParams, RpcError } from "../../kit/rpc.ts";
import type { ServerSession } from "../../kit/session.ts";
import { startTask, taskExtension, takesTasks } from "../../kit/task-extension.ts";
import { LONGEST_TTL_MS, TaskStore, type TaskWork } from "../../kit/task.ts";
import { ORDERS } from "../orders/book.ts";
import { objectSchema } from "../orders/tools.ts";
import type { Module } from "../switches.ts";

const CAPABILITY = { list: {}, cancel: {}, requests: { tools: { call: {} } } };
const WORK_MS = 300;

const AUDITOR = {
  method: "elicitation/create",
  params: {
    message: "Who signs the audit?",
    requestedSchema: {
      type: "object",
      properties: { auditor: { type: "string", title: "Auditor" } },
      required: ["auditor"],
    },
  },
};

const counted = (more = "") => textResult(`There are ${ORDERS.length} orders.${more}`);

async function count({ signal }: Call): Promise<JsonObject> {
  await sleep(WORK_MS, undefined, { signal });
  return counted();
}

const audit: TaskWork = async (call, task) => {
  if (!canAsk(call, "elicitation/create")) return count(call);
  const auditor = stringAt(await task.ask("auditor", AUDITOR), "content", "auditor");
  await count(call);
  return counted(auditor ? ` Signed by ${auditor}.` : " Nobody signed.");
};

function slowTool(name: string, taskSupport: string, work: TaskWork): Tool {
  const description = "Counts the orders, and takes its time.";
  return {
    listing: {
      name,
      description,
      inputSchema: objectSchema(),
      annotations: { readOnlyHint: true },
      execution: { taskSupport },
    },
    run(_, call) {
      if (eraOf(call.revision) === "legacy") return call.params.task ? count(call) : counted();
      return takesTasks(call) || taskSupport === "required" ? startTask(call, work) : counted();
    },
  };
}

function callTool(
  call: Call,
  next: (call: Call) => Promise<JsonObject>,
  store: TaskStore,
): JsonObject | Promise<JsonObject> {
  const tool = call.server.definition.tools.find(
    ({ listing }) => listing.name === call.params.name,
  );
  const support = stringAt(tool?.listing, "execution", "taskSupport") ?? "forbidden";
  if (tool && support === (call.params.task ? "forbidden" : "required")) {
    throw new RpcError(ERROR.methodNotFound, `For this tool, a task is ${support}.`);
  }
  if (!tool || !call.params.task) return next(call);
  const asked = at(call.params, "task", "ttl");
  const ttl = Math.min(typeof asked === "number" ? Math.max(0, asked) : Infinity, LONGEST_TTL_MS);
  return { task: store.start(call, (inner) => next(inner), ttl).description };
}

/** In 2025-11-25 each task belongs to the session that made it. */
function taskMethods(): Layer {
  const bySession = new WeakMap<ServerSession, TaskStore>();
  return {
    ...taskExtension,
    async method(call, next) {
      const { method, session } = call;
      if (!session) return taskExtension.method(call, next);
      if (!has(call.revision, "tasks")) return next(call);
      const store = bySession.get(session) ?? new TaskStore();
      bySession.set(session, store);

      if (method === "tools/call") return callTool(call, next, store);
      if (method === "tasks/list")
        return page(
          call,
          "tasks",
          store.all.map((task) => task.description),
        );
      if (!/^tasks\/(get|cancel|result)$/.test(method)) return next(call);
      const task = store.named(call);
      if (method === "tasks/cancel") {
        if (hasEnded(task.status)) throw invalidParams(`The task is already ${task.status}.`);
        task.cancel();
      }
      if (method !== "tasks/result") return task.description;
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
  summary: "Runs count_orders as a task where it can, and audit_orders only as one.",
  revisions: span("2025-11-25", "2026-07-28"),
  fresh: taskMethods,
  setup: ({ tools }) =>
    void tools.push(
      slowTool("count_orders", "optional", count),
      slowTool("audit_orders", "required", audit),
    ),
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
