import { tasks } from "../../../server/demo/modules/tasks.ts";
import type { Freedom } from "../../../server/demo/switches.ts";
import { onMethod } from "../../../server/demo/wrap.ts";
import { MODERN } from "../../../spec/revisions.ts";
import { taskExtensionClauses as clauses } from "./clauses.ts";

const LAG_MS = 1000;
const withTasks = { modules: [tasks], revisions: MODERN };

export const extensionFreedoms: Freedom[] = [
  {
    ...withTasks,
    name: "tasks/extension-offered",
    summary: "Answers some calls with a task, and announces its changes to those who subscribe.",
    permittedBy: [clauses.serverDecides, clauses.statusNotified],
  },
  {
    ...withTasks,
    name: "tasks/cancellation-ignored",
    summary: "Acknowledges a cancellation, and lets the task run on.",
    permittedBy: [clauses.cancellationOptional],
    ...onMethod("tasks/cancel", async (call, proceed) => {
      if (call.session) return proceed();
      await proceed({ ...call, method: "tasks/get" });
      return {};
    }),
  },
  {
    ...withTasks,
    name: "tasks/update-delayed",
    summary: "Goes on showing a request for a moment after the client has answered it.",
    permittedBy: [clauses.updateDelayed],
    ...onMethod("tasks/update", async (call, proceed) => {
      await proceed({ ...call, params: { ...call.params, inputResponses: {} } });
      setTimeout(() => void proceed().catch(() => {}), LAG_MS).unref();
      return {};
    }),
  },
  {
    ...withTasks,
    name: "tasks/times-change",
    summary: "Lifts the time limit of a task and slows its polling, once it has been polled.",
    permittedBy: [clauses.timesChange],
    ...onMethod("tasks/get", async (call, proceed) => ({
      ...(await proceed()),
      ...(!call.session && { ttlMs: null, pollIntervalMs: 200 }),
    })),
  },
];
