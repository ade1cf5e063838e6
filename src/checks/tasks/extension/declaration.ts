/** Using the extension without declaring it. */
import { errorCode, type Expectation } from "../../../engine/expectations.ts";
import type { Experiment } from "../../../engine/experiment.ts";
import { obligation } from "../../../engine/obligation.ts";
import { broken, held, inconclusive, working, type Outcome } from "../../../engine/outcome.ts";
import type { Rule } from "../../../engine/rule.ts";
import { compare, sendDetectingDrops, together, usualControl } from "../../../engine/trial.ts";
import { gist } from "../../../client/gist.ts";
import { declaresExtension } from "../../../spec/extensions.ts";
import { ERROR, META } from "../../../spec/names.ts";
import { hasEnded, TASK_METHODS, TASKS } from "../../../spec/tasks.ts";
import { arrayAt, brief, objectAt } from "../../../wire/json.ts";
import type { Request } from "../../../wire/jsonrpc.ts";
import { clientRequest } from "../../client/requests.ts";
import { codeOf } from "../../common/errors.ts";
import { calls } from "../../common/samples.ts";
import { NO_SUCH_TASK } from "../lifetime.ts";
import { declaresTaskExtension } from "../messages.ts";
import { taskExtensionClauses as clauses } from "./clauses.ts";
import { declaring, knownTask, listenTo, paramsFor, someTasks } from "./lifetime.ts";

const namesExtension: Expectation = {
  wants: "the extension in data.requiredCapabilities",
  holds: ({ response }) =>
    declaresExtension(objectAt(response?.value, "error", "data", "requiredCapabilities"), TASKS),
  jq: `.response.error.data.requiredCapabilities.extensions["${TASKS}"] != null`,
};

const MISSING = errorCode(ERROR.missingCapability);

/** The errors of a request that has a second fault. Nothing ranks them. */
const OTHER_FAULTS: unknown[] = [
  ERROR.invalidParams,
  ERROR.invalidRequest,
  ERROR.headerMismatch,
  ERROR.unsupportedVersion,
];

const declarationOwed = obligation({
  id: "tasks/declaration-required",
  title: "A request about a task needs the extension declared",
  headline: "A request about a task is not refused for lack of the extension",
  clause: clauses.declarationRequired,
  fix: "Answer tasks/get, tasks/update and tasks/cancel with error -32021 unless the request itself declares the extension.",
  arises: (asked) =>
    TASK_METHODS.includes(asked.request.method) &&
    !declaresTaskExtension(asked.request) &&
    asked.reply.response !== undefined &&
    !OTHER_FAULTS.includes(codeOf(asked)) &&
    `${asked.request.method} without the extension declared`,
  expect: () => [MISSING],
});

export const declarationRequired: Experiment = {
  ...declarationOwed,
  async run(context) {
    const { session } = context;
    const task = await knownTask(context);
    const taskId = task?.taskId ?? NO_SUCH_TASK;
    const control = await working(
      task ? session.request("tasks/get", declaring({ taskId })) : usualControl(context),
    );
    const mayCancel = !task || task.callable.readOnly || hasEnded(control.result?.status);
    const outcomes: Outcome[] = [];
    for (const method of TASK_METHODS.filter((one) => mayCancel || one !== "tasks/cancel")) {
      const answer = await sendDetectingDrops(session, control, (step) =>
        session.request(method, paramsFor(method, taskId), step),
      );
      if (task) answer.before = control.before = task.created.steps;
      const what = `${method} without the extension declared`;
      outcomes.push(
        answer.code === ERROR.invalidParams && (!task || method !== "tasks/get")
          ? inconclusive(`${what} got ${gist(answer)}, which may be about the task that it names.`)
          : compare({ what, expect: [MISSING] }, answer, control),
      );
    }
    return together(outcomes, "Each request about a task got error -32021 without the extension.");
  },
};

export const declarationRequiredToListen: Experiment = {
  id: "tasks/listen-declaration-required",
  title: "A subscription to tasks needs the extension declared",
  headline: "A subscription to tasks is not refused for lack of the extension",
  party: "server",
  clause: clauses.declarationRequiredToListen,
  fix: "Answer subscriptions/listen with error -32021 when it has taskIds and does not declare the extension.",
  async run(context) {
    const { session } = context;
    const task = await knownTask(context);
    const params = { notifications: { taskIds: [task?.taskId ?? NO_SUCH_TASK] } };
    const control = await listenTo(session, declaring(params));
    await control.stop();
    const { answer, acknowledged, stop } = await listenTo(session, params);
    await stop();
    const what = "A subscription to a task without the extension declared";
    if (task) answer.before = control.answer.before = task.created.steps;
    if (control.answer.code === ERROR.missingCapability) await working(control.answer);
    if (answer.code === ERROR.missingCapability)
      return compare({ what, expect: [MISSING, namesExtension] }, answer, control.answer);
    if (!acknowledged || !control.acknowledged)
      return inconclusive(`${what} got ${gist(answer)}, and no subscription to a task worked.`);
    const granted = answer.messages.some(
      ({ value }) => arrayAt(value, "params", "notifications", "taskIds").length > 0,
    );
    return broken(
      `${what} was acknowledged${granted ? "" : ", though for no task,"} and not refused with error -32021.`,
      {
        answer,
        marks: ['"taskIds"'],
        assertion: MISSING.jq,
        // The official TypeScript SDK announces no tasks, and so passes over the member.
        atMost: granted ? undefined : "warn",
      },
    );
  },
};

export const requiredError: Experiment = {
  id: "tasks/required-error",
  title: "A tool that needs a task says so with error -32021",
  headline: "A tool that needs a task does not say so with error -32021",
  party: "server",
  clause: clauses.requiredError,
  single: true,
  fix: `Where a call cannot be served without a task, answer error -32021 with ${TASKS} under data.requiredCapabilities.extensions.`,
  async run(context) {
    const plain = await calls(context);
    const outcomes = (await someTasks(context)).flatMap(({ callable, created, last }) => {
      const answer = plain.find((one) => one.callable.name === callable.name)?.answer;
      // A task for a client that did not declare the extension is another check's to report.
      if (!answer?.response || answer.result?.resultType === "task") return [];
      const what = `A call of ${brief(callable.name)} without the extension declared`;
      const worked = objectAt(last.result, "result");
      if (answer.ok && !answer.result?.isError) return held(`${what} got a result.`);
      if (answer.code !== ERROR.missingCapability && (!worked || worked.isError))
        return inconclusive(`${what} got ${gist(answer)}, and its task gave no result either.`);
      // The tool may want the forms that we declared together with the extension.
      const wanted = objectAt(answer.response.value, "error", "data", "requiredCapabilities");
      if (wanted?.elicitation) return [];
      // A tool's own error may have another cause.
      const expect = answer.ok ? [{ ...MISSING, atMost: "warn" as const }] : [MISSING];
      const named = answer.code === ERROR.missingCapability;
      return compare({ what, expect: named ? [MISSING, namesExtension] : expect }, answer, created);
    });
    return outcomes.length > 0
      ? together(outcomes, "Without the extension, each such call got a result or error -32021.")
      : inconclusive("No tool that makes tasks answered a call without the extension.");
  },
};

const isAboutTask = ({ method, params }: Request) =>
  TASK_METHODS.includes(method) ||
  (method === "subscriptions/listen" && arrayAt(params, "notifications", "taskIds").length > 0);

export const declaredEachTime: Rule = {
  id: "client/task-extension-declared",
  title: "Each request about a task declares the extension",
  headline: "A request about a task does not declare the extension",
  party: "client",
  clause: clauses.declaredEachTime,
  explainedBy: ["client/request-meta"],
  fix: `Put ${TASKS} in the capabilities of every request about a task, and not only of the call.`,
  watch: (tally) => ({
    message(event) {
      const request = clientRequest(event);
      if (!request || !isAboutTask(request)) return;
      tally.saw(
        event,
        !declaresTaskExtension(request) && {
          message: `${request.method} does not declare the extension, so a server has to refuse it.`,
          path: `.params._meta["${META.clientCapabilities}"]`,
        },
      );
    },
  }),
};
