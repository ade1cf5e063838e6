/** The tasks extension: its capability, its three methods and its notifications. */
import { declaresExtension } from "../../spec/extensions.ts";
import { ERROR, META } from "../../spec/names.ts";
import { eraOf } from "../../spec/revisions.ts";
import { TASK_METHODS, TASKS, WITH_TASKS } from "../../spec/tasks.ts";
import { arrayAt, at, isObject, objectAt, type JsonObject } from "../../wire/json.ts";
import type { Call } from "./call.ts";
import type { Context, Layer } from "./layer.ts";
import { invalidParams, RpcError } from "./rpc.ts";
import type { Server } from "./server.ts";
import { TaskStore, type Task, type TaskWork } from "./task.ts";

const STORES = new WeakMap<Server, Map<string | undefined, TaskStore>>();

/** The tasks of the user who sent a request. Without a login, all clients are one user. */
function storeOf({ server, http }: Context): TaskStore {
  const byUser = STORES.get(server) ?? new Map<string | undefined, TaskStore>();
  const store = byUser.get(http?.user) ?? new TaskStore();
  STORES.set(server, byUser.set(http?.user, store));
  return store;
}

export const takesTasks = ({ revision, client }: Pick<Call, "revision" | "client">) =>
  eraOf(revision) === "modern" && declaresExtension(client.capabilities, TASKS);

function requireDeclaration(call: Call): void {
  if (takesTasks(call)) return;
  throw new RpcError(ERROR.missingCapability, "This needs the tasks extension.", {
    data: { requiredCapabilities: structuredClone(WITH_TASKS) },
    status: 400,
  });
}

/** What a tool returns to go on as a task. The server needs the layer `taskExtension`. */
export function startTask(call: Call, work: TaskWork): JsonObject {
  requireDeclaration(call);
  return { resultType: "task", ...storeOf(call.context).start(call, work).description };
}

function answer(call: Call): JsonObject {
  requireDeclaration(call);
  const task = storeOf(call.context).named(call);
  const { inputResponses } = call.params;
  if (call.method === "tasks/get") return task.details;
  if (call.method === "tasks/cancel") task.cancel();
  else if (isObject(inputResponses)) task.update(inputResponses);
  else throw invalidParams("inputResponses must be an object.");
  return {};
}

const wantedIn = (context: Context, params: unknown): Task[] =>
  storeOf(context).all.filter(({ id }) => arrayAt(params, "notifications", "taskIds").includes(id));

async function listen(call: Call, next: (call: Call) => Promise<JsonObject>): Promise<JsonObject> {
  requireDeclaration(call);
  const _meta = { [META.subscriptionId]: call.id };
  const stops = wantedIn(call.context, call.params).map((task) => {
    const tell = () => call.notify("notifications/tasks", { _meta, ...task.details });
    task.listeners.add(tell);
    return () => task.listeners.delete(tell);
  });
  try {
    return await next(call);
  } finally {
    for (const stop of stops) stop();
  }
}

const asksAboutTasks = (params: unknown) => at(params, "notifications", "taskIds") !== undefined;

export const taskExtension: Required<Pick<Layer, "method" | "outgoing">> = {
  async method(call, next) {
    const { method, params, revision } = call;
    if (eraOf(revision) !== "modern") return next(call);
    if (TASK_METHODS.includes(method)) return answer(call);
    if (method === "subscriptions/listen" && asksAboutTasks(params)) return listen(call, next);
    const result = await next(call);
    if (method !== "server/discover") return result;
    const extensions = { ...objectAt(result, "capabilities", "extensions"), [TASKS]: {} };
    return { ...result, capabilities: { ...objectAt(result, "capabilities"), extensions } };
  },
  outgoing({ method, params }, context) {
    const asked = context.request?.params;
    if (method !== "notifications/subscriptions/acknowledged" || !isObject(params)) return;
    if (!asksAboutTasks(asked)) return;
    const taskIds = wantedIn(context, asked).map(({ id }) => id);
    params.notifications = { ...objectAt(params, "notifications"), taskIds };
  },
};
