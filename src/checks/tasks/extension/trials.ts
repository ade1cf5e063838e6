import type { Answer } from "../../../client/answer.ts";
import { setHeader } from "../../../client/draft.ts";
import { aResult } from "../../../engine/expectations.ts";
import type { Experiment } from "../../../engine/experiment.ts";
import { inconclusive, skipped, working } from "../../../engine/outcome.ts";
import { compare } from "../../../engine/trial.ts";
import { HEADER } from "../../../spec/names.ts";
import { hasEnded } from "../../../spec/tasks.ts";
import { headerClauses } from "../../headers/clauses.ts";
import { MISMATCH } from "../../headers/refusals.ts";
import { NO_SUCH_TASK } from "../lifetime.ts";
import { taskExtensionClauses as clauses } from "./clauses.ts";
import { declaring, hasTaskExtension, someTasks, STRAY_KEY } from "./lifetime.ts";

export const strayResponseIgnored: Experiment = {
  id: "tasks/stray-response-ignored",
  title: "A task ignores a response that it did not ask for",
  headline: "A task does not ignore a response that it did not ask for",
  party: "server",
  clause: clauses.strayResponseIgnored,
  single: true,
  fix: "In tasks/update, take the keys that the task is waiting for, and pass over the rest.",
  async run(context) {
    const tasks = await someTasks(context);
    const isRunning = (poll: Answer) => poll.ok && !hasEnded(poll.result?.status);
    const undisturbed =
      tasks.find(({ gotAgain }) => isRunning(gotAgain)) ??
      tasks.find(
        ({ got, stray, gotAgain }) =>
          isRunning(got) && stray.ok && gotAgain.result?.status === "completed",
      );
    const { stray, got } = undisturbed ?? tasks[0];
    await working(got);
    if (!undisturbed) return inconclusive("No task was seen to go on after our update.");
    const what = "tasks/update with a key that was never given";
    return compare({ what, expect: [aResult], mark: STRAY_KEY }, stray, got);
  },
};

export const routingHeader: Experiment = {
  id: "tasks/routing-header",
  title: "A poll whose Mcp-Name is another task's is refused",
  headline: "A poll whose Mcp-Name is another task's is not refused",
  party: "server",
  clause: headerClauses.mismatchRefused,
  transports: ["http"],
  // The core lists the methods whose name a server compares, and the extension binds only the client.
  atMost: "warn",
  fix: "Compare Mcp-Name with params.taskId, and answer 400 with error -32020 when they differ.",
  unless: (context) =>
    !hasTaskExtension(context) && skipped("The server does not declare the tasks extension."),
  async run(context) {
    const { session } = context;
    const [{ taskId, created }] = await someTasks(context);
    const control = await working(session.request("tasks/get", declaring({ taskId })));
    const edit = setHeader(HEADER.name, NO_SUCH_TASK);
    const answer = await session.request("tasks/get", declaring({ taskId }), { edit });
    answer.before = control.before = created.steps;
    const what = "tasks/get with another id in Mcp-Name";
    return compare({ what, expect: MISMATCH, mark: NO_SUCH_TASK }, answer, control);
  },
};
