/** What clients, servers and checks all need to know about tasks. */

/** The extension that takes the place of the tasks of 2025-11-25. */
export const TASKS = "io.modelcontextprotocol/tasks";

/** The capabilities that declare it, for either side. */
export const WITH_TASKS = { extensions: { [TASKS]: {} } };

/** Its requests. Each names a task in `params.taskId`. */
export const TASK_METHODS: readonly string[] = ["tasks/get", "tasks/update", "tasks/cancel"];

export const hasEnded = (status: unknown): status is "completed" | "failed" | "cancelled" =>
  status === "completed" || status === "failed" || status === "cancelled";
