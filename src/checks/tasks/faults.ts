import { tasks } from "../../server/demo/modules/tasks.ts";
import type { Fault } from "../../server/demo/switches.ts";
import { editResult, onMethod, RpcError } from "../../server/demo/wrap.ts";
import type { Call } from "../../server/kit/call.ts";
import { toolError } from "../../server/kit/definition.ts";
import type { Layer } from "../../server/kit/layer.ts";
import { ERROR, META } from "../../spec/names.ts";
import { revisionsWith } from "../../spec/revisions.ts";
import { at, objectAt, stringAt, type JsonObject } from "../../wire/json.ts";
import { extensionFaults } from "./extension/faults.ts";

function taskFault(name: string, summary: string, hooks: Partial<Fault>): Fault {
  return {
    name,
    summary,
    trips: [name],
    revisions: revisionsWith("tasks"),
    modules: [tasks],
    ...hooks,
  };
}

/** Answers otherwise where the clean server throws this error. */
function instead(
  methods: string | RegExp,
  code: number,
  answer: (call: Call) => JsonObject | undefined,
): Pick<Layer, "method"> {
  return onMethod(methods, (call, proceed) =>
    proceed().catch((error: unknown) => {
      const result = error instanceof RpcError && error.code === code ? answer(call) : undefined;
      if (!result) throw error;
      return result;
    }),
  );
}

/** Gives the tasks other ids on the wire. */
function renaming(nameOf: (count: number) => string): Layer {
  const names = new Map<string, string>();
  return {
    text: (text) => [...names].reduce((out, [id, name]) => out.replaceAll(id, name), text),
    async method(call, next) {
      const taskId = [...names].findLast(([, name]) => name === call.params.taskId)?.[0];
      const result = await next(taskId ? { ...call, params: { ...call.params, taskId } } : call);
      const made = call.method === "tools/call" && stringAt(result.task ?? result, "taskId");
      if (made) names.set(made, nameOf(names.size));
      return result;
    },
  };
}

const withoutTask = (call: Call): Call => ({
  ...call,
  params: { ...call.params, name: "count_orders", task: undefined },
});
const isTaskTool = ({ params }: Call) =>
  params.name === "count_orders" || params.name === "audit_orders";

export const faults: Fault[] = [
  ...extensionFaults,
  taskFault(
    "tasks/created",
    "Runs a request for a task at once, and answers with its result.",
    onMethod("tools/call", (call, proceed) =>
      proceed(call.params.task && isTaskTool(call) ? withoutTask(call) : call),
    ),
  ),
  taskFault("tasks/ids", "Gives every task the same id.", {
    fresh: () => renaming(() => "6c1d0f6e-same-for-all"),
  }),
  taskFault(
    "tasks/times",
    "Writes createdAt as a person would.",
    editResult("tasks/get", (task) => (task.createdAt = "yesterday")),
  ),
  taskFault(
    "tasks/statuses",
    "Reports a cancelled task as completed afterwards.",
    editResult("tasks/get", (task, { session }) => {
      if (session?.revision && task.status === "cancelled") task.status = "completed";
    }),
  ),
  taskFault(
    "tasks/cancellation",
    "Accepts the cancellation of a task that has ended.",
    onMethod("tasks/cancel", (call, proceed) =>
      proceed().catch(() => proceed({ ...call, method: "tasks/get" })),
    ),
  ),
  taskFault(
    "tasks/result",
    "Has no result for a task that has completed.",
    onMethod("tasks/result", async (_, proceed) => {
      await proceed();
      throw new RpcError(ERROR.internal, "The result was not stored.");
    }),
  ),
  taskFault(
    "tasks/related",
    "Does not name the task in the answer to tasks/result.",
    editResult("tasks/result", (result) => delete result._meta),
  ),
  taskFault("tasks/progress-stops", "Reports progress after a task has completed.", {
    fresh() {
      const tokens = new Map<unknown, string>();
      return {
        async method(call, next) {
          const result = await next(call);
          const token = stringAt(call.params, "_meta", "progressToken");
          if (token && result.task) tokens.set(at(result, "task", "taskId"), token);
          return result;
        },
        outgoing(message, { request }) {
          const progressToken = tokens.get(request?.params?.taskId);
          if (request?.method !== "tasks/cancel" || !message.error || !progressToken) return;
          return [
            {
              jsonrpc: "2.0",
              method: "notifications/progress",
              params: { progressToken, progress: 1 },
            },
            message,
          ];
        },
      };
    },
    transports: ["stdio"],
  }),
  taskFault("tasks/unknown-id", "Answers an unknown task id with error -32603.", {
    outgoing({ error }, { request }) {
      const body = objectAt(error);
      if (body?.message === "There is no such task." && request?.method === "tasks/get")
        body.code = ERROR.internal;
    },
  }),
  taskFault(
    "tasks/invalid-cursor",
    "Takes an unknown cursor for the end of the list.",
    instead("tasks/list", ERROR.invalidParams, () => ({ tasks: [] })),
  ),
  taskFault(
    "tasks/listed",
    "Lists no task, though it has some.",
    editResult("tasks/list", (result) => (result.tasks = [])),
  ),
  taskFault(
    "tasks/id-from-params",
    "Lets the task in _meta outrank the one in params.",
    onMethod("tasks/get", (call, proceed) => {
      const taskId =
        stringAt(call.params, "_meta", META.relatedTask, "taskId") ?? call.params.taskId;
      return proceed({ ...call, params: { taskId } });
    }),
  ),
  taskFault(
    "tasks/required-refused",
    "Answers a plain call of a task-only tool with a tool error.",
    instead("tools/call", ERROR.methodNotFound, ({ params }) =>
      params.task ? undefined : toolError("This tool needs a task."),
    ),
  ),
  taskFault(
    "tasks/forbidden-refused",
    "Overlooks the task in a call of a tool that allows none.",
    onMethod("tools/call", (call, proceed) =>
      proceed(isTaskTool(call) ? call : { ...call, params: { ...call.params, task: undefined } }),
    ),
  ),
  taskFault(
    "tasks/undeclared-ignored",
    "Declares no tasks, and refuses a call that has a task member.",
    {
      modules: [],
      ...onMethod("tools/call", (call, proceed) => {
        if (call.params.task) throw new RpcError(ERROR.internal, "Tasks are not supported.");
        return proceed();
      }),
    },
  ),
  taskFault(
    "tasks/asked-as-declared",
    "Asks for a task of a client that has declared none.",
    onMethod("tasks/list", (call, proceed) => {
      const id = `asked-during-${JSON.stringify(call.id)}`;
      call.context.send({ jsonrpc: "2.0", id, method: "ping", params: { task: {} } });
      return proceed();
    }),
  ),
];
