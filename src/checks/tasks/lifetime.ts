/** Takes one task from its creation to its result, and cancels another, for the rules to judge. */
import type { Answer } from "../../client/answer.ts";
import { gist } from "../../client/gist.ts";
import type { Session } from "../../client/session.ts";
import type { Lab, RuleTraffic } from "../../engine/experiment.ts";
import { inconclusive, skipped, Stop, type Finding } from "../../engine/finding.ts";
import type { Callable } from "../../engine/safe-calls.ts";
import { patiently } from "../../engine/trial.ts";
import { META } from "../../spec/names.ts";
import { revisionsWith } from "../../spec/revisions.ts";
import { at, stringAt } from "../../wire/json.ts";

/** Long enough for our questions, and short enough to leave nothing behind. */
export const TASK = { ttl: 60_000 };
const QUICK_WAIT_MS = 2000;
const MAX_PAGES = 50;

export const NO_SUCH_TASK = "mcp-witness-no-such-task";

export const supportOf = ({ tool }: Callable) =>
  stringAt(tool, "execution", "taskSupport") ?? "forbidden";

export const runsToolTasks = ({ capabilities }: Lab) =>
  at(capabilities, "tasks", "requests", "tools", "call") !== undefined;

/** Skips an experiment unless the server declares this part of `tasks`. */
export function needs(...path: string[]): (lab: Lab) => Finding | false {
  const name = ["tasks", ...path];
  return ({ capabilities }) =>
    !at(capabilities, ...name) && skipped(`The server does not declare ${name.join(".")}.`);
}

/** A tool that we may call, with one of these kinds of task support, and with most calls left. */
export async function toolWith(lab: Lab, supports: string[], what: string): Promise<Callable> {
  const { calls, session } = lab;
  const tools = calls
    .callable((await lab.list("tools")).items)
    .filter((tool) => supports.includes(supportOf(tool)));
  const [tool] = tools.reverse().sort((a, b) => calls.left(session, b) - calls.left(session, a));
  if (!tool) throw new Stop(calls.none(what));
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

async function create(lab: Lab, tool: Callable): Promise<{ taskId: string; created: Answer }> {
  const params = {
    task: TASK,
    _meta: { progressToken: `task-${lab.calls.left(lab.session, tool)}` },
  };
  const created = await lab.calls.call(lab.session, tool, { params, resend: false });
  const taskId = stringAt(created.result, "task", "taskId");
  if (taskId !== undefined) return { taskId, created };
  throw new Stop(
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

const taskTool = (lab: Lab) => toolWith(lab, ["optional", "required"], "tool that runs as a task");

/** A task that has just been made, and what the server says about it. */
export function newTask(lab: Lab): Promise<Lifetime> {
  return lab.once("a task", async () => {
    const { session, capabilities } = lab;
    const { taskId, created } = await create(lab, await taskTool(lab));
    const got = await session.request("tasks/get", { taskId });
    // This goes out while the task is likeliest to be running, to show whether the answer waits.
    const result = session.start("tasks/result", { taskId });
    const misleading = {
      taskId,
      _meta: { [META.relatedTask]: { taskId: NO_SUCH_TASK } },
    };
    const misled = await patiently(session, got, (step) =>
      session.request("tasks/get", misleading, step),
    );
    const pages = at(capabilities, "tasks", "list") ? await listTasks(session) : [];
    const gotAgain = await session.request("tasks/get", { taskId });
    await finish(lab, taskId, result);
    return { taskId, created, got, misled, pages, gotAgain };
  });
}

async function finish(
  { session, options, capabilities }: Lab,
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

async function runTasks(lab: Lab): Promise<void> {
  if (!runsToolTasks(lab)) return;
  await newTask(lab);
  const tool = await taskTool(lab);
  // A tool that may write is never cut off halfway.
  if (!tool.readOnly || !at(lab.capabilities, "tasks", "cancel")) return;
  const { taskId } = await create(lab, tool);
  await lab.session.request("tasks/cancel", { taskId });
  await lab.session.request("tasks/get", { taskId });
}

export const taskLifetimes: RuleTraffic = { revisions: revisionsWith("tasks"), run: runTasks };
