import { tasks } from "../../server/demo/modules/tasks.ts";
import type { Freedom } from "../../server/demo/switches.ts";
import { editResult, onMethod } from "../../server/demo/wrap.ts";
import { invalidParams } from "../../server/kit/rpc.ts";
import { revisionsWith } from "../../spec/revisions.ts";
import { arrayAt, at, objectAt } from "../../wire/json.ts";
import { taskClauses } from "./clauses.ts";
import { extensionFreedoms } from "./extension/freedoms.ts";

const withTasks = { modules: [tasks], revisions: revisionsWith("tasks") };

export const freedoms: Freedom[] = [
  ...extensionFreedoms,
  {
    ...withTasks,
    name: "tasks/offered",
    summary: "Runs tools as tasks, one of them in no other way, and suggests how often to poll.",
    permittedBy: [taskClauses.taskDemanded, taskClauses.pollIntervalGiven, taskClauses.ttlAsked],
  },
  {
    ...withTasks,
    name: "tasks/status-notified",
    summary: "Announces the end of a task before it gives the result.",
    permittedBy: [taskClauses.statusNotified],
    ...onMethod("tasks/result", async (call, proceed) => {
      const result = await proceed();
      call.notify("notifications/tasks/status", await proceed({ ...call, method: "tasks/get" }));
      return result;
    }),
  },
  {
    ...withTasks,
    name: "tasks/unlimited-ttl",
    summary: "Gives each task a ttl of null, whatever was asked for.",
    permittedBy: [taskClauses.ttlOverridden],
    ...editResult(/^(tasks\/|tools\/call)/, (result) => {
      for (const task of [result, result.task, ...arrayAt(result, "tasks")]) {
        if (at(task, "ttl") !== undefined) Object.assign(objectAt(task) ?? {}, { ttl: null });
      }
    }),
  },
  {
    ...withTasks,
    name: "tasks/short-lived",
    summary: "Deletes a task after 100 ms, while it still runs.",
    permittedBy: [taskClauses.ttlOverridden, taskClauses.expired],
    ...onMethod("tools/call", (call, proceed) =>
      proceed(
        call.params.task ? { ...call, params: { ...call.params, task: { ttl: 100 } } } : call,
      ),
    ),
  },
  {
    ...withTasks,
    name: "tasks/cancelled-deleted",
    summary: "Forgets a task as soon as it is cancelled.",
    permittedBy: [taskClauses.cancelledDeleted],
    ...onMethod("tasks/get", async (_, proceed) => {
      const task = await proceed();
      if (task.status === "cancelled") throw invalidParams("There is no such task.");
      return task;
    }),
  },
];
