import { tasks } from "../../../server/demo/modules/tasks.ts";
import type { Fault } from "../../../server/demo/switches.ts";
import {
  editError,
  editResult,
  messageIn,
  onMethod,
  updateMirroredHeaders,
} from "../../../server/demo/wrap.ts";
import type { Call } from "../../../server/kit/call.ts";
import { toolError } from "../../../server/kit/definition.ts";
import type { Layer } from "../../../server/kit/layer.ts";
import { invalidParams } from "../../../server/kit/rpc.ts";
import { ERROR, HEADER } from "../../../spec/names.ts";
import { MODERN } from "../../../spec/revisions.ts";
import { WITH_TASKS } from "../../../spec/tasks.ts";
import { at, objectAt, type JsonObject } from "../../../wire/json.ts";

function extensionFault(name: string, summary: string, hooks: Partial<Fault>): Fault {
  return { name, summary, trips: [name], revisions: MODERN, modules: [tasks], ...hooks };
}

/** Serves some methods as if the client had declared the extension. */
const assumingDeclaration = (methods: string | RegExp) =>
  onMethod(methods, (call, proceed) => {
    const capabilities = { ...call.client.capabilities, ...WITH_TASKS };
    return proceed(call.session ? call : { ...call, client: { ...call.client, capabilities } });
  });

/** Edits each task of the extension that `tasks/get` gives. */
const editPolled = (edit: (task: JsonObject, call: Call) => unknown): Pick<Layer, "method"> =>
  onMethod("tasks/get", async (call, proceed) => {
    const task = await proceed();
    if (!call.session) edit(task, call);
    return task;
  });

/** Tells the first poll of a task that meets a condition from the later ones. */
function firstTime(): (task: JsonObject) => boolean {
  const seen = new Set<unknown>();
  return ({ taskId }) => !seen.has(taskId) && Boolean(seen.add(taskId));
}

export const extensionFaults: Fault[] = [
  extensionFault(
    "tasks/only-if-declared",
    "Answers with a task whether or not the call declares the extension.",
    assumingDeclaration("tools/call"),
  ),
  extensionFault(
    "tasks/declaration-required",
    "Serves requests about a task that do not declare the extension.",
    assumingDeclaration(/^tasks\//),
  ),
  extensionFault(
    "tasks/listen-declaration-required",
    "Announces tasks to a subscription that does not declare the extension.",
    assumingDeclaration("subscriptions/listen"),
  ),
  extensionFault(
    "tasks/required-error",
    "Answers error -32603 when a tool needs a task and the call does not declare the extension.",
    editError(ERROR.missingCapability, (error, { request }) => {
      if (request?.params?.name === "audit_orders") error.code = ERROR.internal;
    }),
  ),
  extensionFault(
    "tasks/result-type",
    "Marks a new task as a complete result.",
    editResult("tools/call", (result) => {
      if (result.resultType === "task")
        Object.assign(result, { resultType: "complete", content: [] });
    }),
  ),
  extensionFault(
    "tasks/shape",
    "Leaves the result out of a completed task, as 2025-11-25 did.",
    editPolled((task) => delete task.result),
  ),
  extensionFault(
    "tasks/tool-error-completes",
    "Fails a task whose tool reports an error.",
    editPolled((task) => {
      if (task.result) Object.assign(task, { status: "failed", result: toolError("No orders.") });
    }),
  ),
  extensionFault(
    "tasks/acknowledged",
    "Answers a cancellation with the task, as 2025-11-25 did.",
    onMethod("tasks/cancel", async (call, proceed) => {
      await proceed();
      return proceed({ ...call, method: "tasks/get" });
    }),
  ),
  extensionFault("tasks/durable", "Does not yet know a task when it is first polled.", {
    fresh() {
      const isFirst = firstTime();
      return editPolled((task) => {
        if (isFirst(task)) throw invalidParams("There is no such task yet.");
      });
    },
  }),
  extensionFault("tasks/kept", "Drops a task once it has been polled.", {
    fresh() {
      const isFirst = firstTime();
      return editPolled((task) => {
        if (!isFirst(task)) throw invalidParams("There is no such task any more.");
      });
    },
  }),
  extensionFault("tasks/input-keys", "Asks another question under a key that it has used.", {
    fresh() {
      const isFirst = firstTime();
      return editPolled((task) => {
        const params = objectAt(task, "inputRequests", "auditor", "params");
        if (params && !isFirst(task)) params.message = "Who checks the audit?";
      });
    },
  }),
  extensionFault(
    "tasks/input-declared",
    "Has a task ask for roots, which the client has not declared.",
    editPolled((task) => {
      if (task.inputRequests) task.inputRequests = { folders: { method: "roots/list" } };
    }),
  ),
  extensionFault(
    "tasks/stray-response-ignored",
    "Refuses an update with a key that it did not give.",
    onMethod("tasks/update", async (call, proceed) => {
      const task = await proceed({ ...call, method: "tasks/get" });
      const keys = Object.keys(objectAt(call.params, "inputResponses") ?? {});
      if (keys.some((key) => !at(task, "inputRequests", key))) throw invalidParams("Unknown key.");
      return proceed();
    }),
  ),
  extensionFault("tasks/routing-header", "Does not compare Mcp-Name with the task's id.", {
    transports: ["http"],
    http(request, next) {
      const polls = messageIn(request)?.value.method === "tasks/get";
      return next(updateMirroredHeaders(request, (name) => polls && name === HEADER.name));
    },
  }),
];
