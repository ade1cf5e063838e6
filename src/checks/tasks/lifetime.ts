/** Takes one task from its creation to its result, and cancels another, for the rules to judge. */
import type { Answer } from "../../client/answer.ts";
import { gist } from "../../client/gist.ts";
import type { Session } from "../../client/session.ts";
import type { ExperimentContext, RuleTraffic } from "../../engine/experiment.ts";
import { inconclusive, skipped, EndAttempt, type Outcome } from "../../engine/outcome.ts";
import type { Callable } from "../../engine/safe-calls.ts";
import { sendDetectingDrops } from "../../engine/trial.ts";
import { META } from "../../spec/names.ts";
import { revisionsWith } from "../../spec/revisions.ts";
import { at, stringAt } from "../../wire/json.ts";
import { cancelUnwanted } from "./unwanted.ts";

/** Long enough for our questions, and short enough to leave nothing behind. */
export const TASK = { ttl: 60_000 };
const QUICK_WAIT_MS = 2000;
const MAX_PAGES = 50;

export const NO_SUCH_TASK = "mcp-witness-no-such-task";

export const supportOf = ({ tool }: Callable) =>
  stringAt(tool, "execution", "taskSupport") ?? "forbidden";

export const runsToolTasks = ({ capabilities }: ExperimentContext) =>
  at(capabilities, "tasks", "requests", "tools", "call") !== undefined;

/** Skips an experiment unless the server declares this part of `tasks`. */
export function needs(...path: string[]): (context: ExperimentContext) => Outcome | false {
  const name = ["tasks", ...path];
  return ({ capabilities }) =>
    !at(capabilities, ...name) && skipped(`The server does not declare ${name.join(".")}.`);
}

/** A tool that we may call, with one of these kinds of task support, and with most calls left. */
export async function toolWith(
  context: ExperimentContext,
  supports: string[],
  what: string,
): Promise<Callable> {
  const { calls, session } = context;
  const tools = calls
    .callable((await context.list("tools")).items)
    .filter((tool) => supports.includes(supportOf(tool)));
  const [tool] = tools.reverse().sort((a, b) => calls.left(session, b) - calls.left(session, a));
  if (!tool) throw new EndAttempt(calls.none(what));
  return tool;
}

export interface Lifetime {
  taskId: string;
  created: Answer;
  /** The answers to `tasks/get`: plain, and with another task named in `_meta`. */
  got: Answer;
  misled: Answer;
  /** Each page of `tasks/list`, and a `tasks/get` after them. */
  pages: Answer[];
  gotAgain: Answer;
}

async function create(
  context: ExperimentContext,
  tool: Callable,
): Promise<{ taskId: string; created: Answer }> {
  const params = {
    task: TASK,
    _meta: { progressToken: `task-${context.calls.left(context.session, tool)}` },
  };
  const created = await context.calls.call(context.session, tool, { params, resend: false });
  const taskId = stringAt(created.result, "task", "taskId");
  if (taskId !== undefined) return { taskId, created };
  await cancelUnwanted(context, tool, created);
  throw new EndAttempt(
    inconclusive(`We got no task to follow, but ${gist(created)}.`, { answer: created }),
  );
}

async function listTasks(session: Session): Promise<Answer[]> {
  const pages: Answer[] = [];
  let cursor: string | undefined;
  do {
    const page = await session.request("tasks/list", cursor === undefined ? {} : { cursor });
    pages.push(page);
    cursor = stringAt(page.result, "nextCursor");
  } while (cursor !== undefined && pages.length < MAX_PAGES);
  return pages;
}

const taskTool = (context: ExperimentContext) =>
  toolWith(context, ["optional", "required"], "tool that runs as a task");

/** A task that has just been made, and what the server says about it. */
export function newTask(context: ExperimentContext): Promise<Lifetime> {
  return context.once("a task", async () => {
    const { session, capabilities } = context;
    const { taskId, created } = await create(context, await taskTool(context));
    const got = await session.request("tasks/get", { taskId });
    // This goes out while the task is likeliest to be running, to show whether the answer waits.
    const result = session.start("tasks/result", { taskId });
    const misleading = {
      taskId,
      _meta: { [META.relatedTask]: { taskId: NO_SUCH_TASK } },
    };
    const misled = await sendDetectingDrops(session, got, (step) =>
      session.request("tasks/get", misleading, step),
    );
    const pages = at(capabilities, "tasks", "list") ? await listTasks(session) : [];
    const gotAgain = await session.request("tasks/get", { taskId });
    await finish(context, taskId, result);
    return { taskId, created, got, misled, pages, gotAgain };
  });
}

async function finish(
  { session, options, capabilities }: ExperimentContext,
  taskId: string,
  result: Answer,
): Promise<void> {
  await session.await(result, options.quick ? QUICK_WAIT_MS : undefined);
  if (!result.settled)
    await session.notify("notifications/cancelled", { requestId: result.request?.id });
  const after = await session.request("tasks/get", { taskId });
  if (after.result?.status === "completed") await session.request("tasks/result", { taskId });
  if (at(capabilities, "tasks", "cancel")) await session.request("tasks/cancel", { taskId });
  await session.request("tasks/get", { taskId });
  result.close();
}

async function runTasks(context: ExperimentContext): Promise<void> {
  if (!runsToolTasks(context)) return;
  await newTask(context);
  const tool = await taskTool(context);
  // A tool that may write is never cut off halfway.
  if (!tool.readOnly || !at(context.capabilities, "tasks", "cancel")) return;
  const { taskId } = await create(context, tool);
  await context.session.request("tasks/cancel", { taskId });
  await context.session.request("tasks/get", { taskId });
}

export const taskLifetimes: RuleTraffic = { revisions: revisionsWith("tasks"), run: runTasks };
