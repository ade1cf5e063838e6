/** Ends the tasks that a call has started and that we do not follow. */
import type { Answer } from "../../client/answer.ts";
import type { ExperimentContext } from "../../engine/experiment.ts";
import type { Callable } from "../../engine/safe-calls.ts";
import { META } from "../../spec/names.ts";
import { WITH_TASKS } from "../../spec/tasks.ts";
import { at, stringAt } from "../../wire/json.ts";

/** An answer that is overdue is not waited for. Its task is cancelled if it comes during the run. */
export async function cancelUnwanted(
  { session, capabilities, era }: ExperimentContext,
  { readOnly }: Callable,
  answer: Answer,
): Promise<void> {
  // A tool that may write is never cut off halfway.
  if (!readOnly || (era === "legacy" && !at(capabilities, "tasks", "cancel"))) return;
  const cancel = async () => {
    const task = answer.result?.resultType === "task" ? answer.result : answer.result?.task;
    const taskId = stringAt(task, "taskId");
    if (taskId === undefined || session.closing) return;
    const declared = era === "modern" && { _meta: { [META.clientCapabilities]: WITH_TASKS } };
    await session.request("tasks/cancel", { taskId, ...declared });
  };
  if (answer.settled) await cancel();
  else void answer.until(() => answer.settled, Infinity).then(cancel);
}
