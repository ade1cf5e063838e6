/** Finds the tools that answer with a task, and follows those tasks, for the rules to judge. */
import type { Answer } from "../../../client/answer.ts";
import type { Session, StepOptions } from "../../../client/session.ts";
import type { ExperimentContext, RuleTraffic } from "../../../engine/experiment.ts";
import { EndAttempt } from "../../../engine/outcome.ts";
import type { Callable } from "../../../engine/safe-calls.ts";
import { declaresExtension } from "../../../spec/extensions.ts";
import { META } from "../../../spec/names.ts";
import { MODERN } from "../../../spec/revisions.ts";
import { hasEnded, TASKS, WITH_TASKS } from "../../../spec/tasks.ts";
import { objectAt, stringAt, type JsonObject } from "../../../wire/json.ts";
import { ELICITATION } from "../../common/input-requests.ts";
import { callEach, calls } from "../../common/samples.ts";
import { cancelUnwanted } from "../unwanted.ts";

const QUICK_WAIT_MS = 2000;
const USUAL_POLL_MS = 500;
const SHORTEST_POLL_MS = 50;
const MAX_FOLLOWED = 3;

export const STRAY_KEY = "mcp-witness-not-asked-for";

/** We dismiss every form, so a task that asks gets nothing from us. */
const DECLARED = { [META.clientCapabilities]: { ...WITH_TASKS, elicitation: {} } };

/** The params of a request, with the extension declared. */
export const declaring = (params: JsonObject): JsonObject => ({ ...params, _meta: DECLARED });

export const hasTaskExtension = ({ era, capabilities }: ExperimentContext) =>
  era === "modern" && declaresExtension(capabilities, TASKS);

/** The least that a request about a task holds. */
export const paramsFor = (method: string, taskId: string): JsonObject =>
  method === "tasks/update" ? { taskId, inputResponses: {} } : { taskId };

export interface FollowedTask {
  callable: Callable;
  taskId: string;
  created: Answer;
  /** The first answer to `tasks/get`, the one after `stray`, and the last. */
  got: Answer;
  gotAgain: Answer;
  last: Answer;
  /** The answer to an update with a key that was never given. */
  stray: Answer;
}

/** Subscribes to a task, and waits for the acknowledgment or the refusal. */
export async function listenTo(
  session: Session,
  params: JsonObject,
  { timeoutMs = session.around.timeoutMs }: StepOptions = {},
): Promise<{ answer: Answer; acknowledged: boolean; stop: () => Promise<void> }> {
  const answer = session.start("subscriptions/listen", params);
  const acknowledged = () =>
    answer.messages.some(
      ({ value }) => value.method === "notifications/subscriptions/acknowledged",
    );
  await answer.until(() => answer.settled || acknowledged(), timeoutMs);
  async function stop() {
    if (!answer.settled && session.transport === "stdio")
      await session.notify("notifications/cancelled", { requestId: answer.request?.id });
    answer.close();
  }
  return { answer, acknowledged: acknowledged(), stop };
}

async function pollToEnd(context: ExperimentContext, taskId: string, from: Answer) {
  const { session, options } = context;
  const deadline = performance.now() + (options.quick ? QUICK_WAIT_MS : session.around.timeoutMs);
  const answered = new Set<string>();
  let last = from;
  while (last.ok && !hasEnded(last.result?.status) && !options.signal?.aborted) {
    const open = Object.entries(objectAt(last.result, "inputRequests") ?? {});
    if (open.some(([, request]) => stringAt(request, "method") !== ELICITATION)) break;
    const fresh = open.map(([key]) => key).filter((key) => !answered.has(key));
    if (fresh.length > 0) {
      const inputResponses = Object.fromEntries(fresh.map((key) => [key, { action: "cancel" }]));
      await session.request("tasks/update", declaring({ taskId, inputResponses }));
      for (const key of fresh) answered.add(key);
    }
    const left = deadline - performance.now();
    if (left <= 0) break;
    const asked = Number(last.result?.pollIntervalMs) || USUAL_POLL_MS;
    await context.wait(Math.min(left, Math.max(SHORTEST_POLL_MS, asked)));
    last = await session.request("tasks/get", declaring({ taskId }));
  }
  return last;
}

async function follow(
  context: ExperimentContext,
  { callable, created, taskId }: Pick<FollowedTask, "callable" | "created" | "taskId">,
): Promise<FollowedTask> {
  const { session } = context;
  const ask = async (method: string, more: JsonObject = {}) => {
    const answer = await session.request(method, declaring({ taskId, ...more }));
    answer.before = created.steps;
    return answer;
  };
  const got = await ask("tasks/get");
  const listening = await listenTo(session, declaring({ notifications: { taskIds: [taskId] } }), {
    timeoutMs: QUICK_WAIT_MS,
  });
  const stray = await ask("tasks/update", {
    inputResponses: { [STRAY_KEY]: { action: "cancel" } },
  });
  const gotAgain = await ask("tasks/get");
  const last = await pollToEnd(context, taskId, gotAgain);
  // A tool that may write is cut off only where it waits for input that will never come.
  const status = last.result?.status;
  if ((callable.readOnly || status === "input_required") && !hasEnded(status))
    await ask("tasks/cancel");
  else await ask("tasks/get");
  await listening.stop();
  return { callable, taskId, created, got, stray, gotAgain, last };
}

const taskIdIn = ({ result }: Answer) =>
  result?.resultType === "task" ? stringAt(result, "taskId") : undefined;

/** Nothing in a listing says which tools make tasks, so each that we may call is called once. */
function followedTasks(context: ExperimentContext): Promise<FollowedTask[]> {
  return context.once("tasks of the extension", async () => {
    const plain = await calls(context);
    const callables = context.calls.callable((await context.list("tools")).items);
    const lackOf = ({ name }: Callable) => {
      const { response } = plain.find(({ callable }) => callable.name === name)?.answer ?? {};
      return objectAt(response?.value, "error", "data", "requiredCapabilities");
    };
    // A tool that lacked something else would ask for that, and other checks need its calls.
    const candidates = [
      ...callables.filter((callable) => declaresExtension(lackOf(callable), TASKS)),
      ...callables.filter((callable) => !lackOf(callable)),
    ];
    const following: Promise<FollowedTask>[] = [];
    for (const callable of candidates) {
      if (following.length === MAX_FOLLOWED) break;
      const [called] = await callEach(context, context.session, [callable], DECLARED);
      const taskId = called && taskIdIn(called.answer);
      if (called && taskId === undefined) await cancelUnwanted(context, callable, called.answer);
      if (!called || taskId === undefined) continue;
      const followed = follow(context, { callable, created: called.answer, taskId });
      // A later error is thrown below.
      followed.catch(() => {});
      following.push(followed);
    }
    return Promise.all(following);
  });
}

/** The tasks that we have followed. Without any, the attempt ends as skipped. */
export async function someTasks(
  context: ExperimentContext,
): Promise<[FollowedTask, ...FollowedTask[]]> {
  const [first, ...others] = await followedTasks(context);
  if (!first) throw new EndAttempt(context.calls.none("tool that answers with a task and"));
  return [first, ...others];
}

/** A task that the server still knows, if there is one. */
export async function knownTask(context: ExperimentContext): Promise<FollowedTask | undefined> {
  return (await followedTasks(context)).find(({ last }) => last.ok);
}

async function runTasks(context: ExperimentContext): Promise<void> {
  if (!hasTaskExtension(context)) return;
  const { session } = context;
  // The last of them has had the fewest calls.
  const tool = (await followedTasks(context)).findLast(({ callable }) => callable.readOnly);
  const [called] = tool ? await callEach(context, session, [tool.callable], DECLARED) : [];
  const taskId = called && taskIdIn(called.answer);
  if (taskId === undefined)
    return called && cancelUnwanted(context, called.callable, called.answer);
  for (const method of ["tasks/get", "tasks/cancel", "tasks/get"])
    await session.request(method, declaring({ taskId }));
}

export const extensionTasks: RuleTraffic = { revisions: MODERN, run: runTasks };
