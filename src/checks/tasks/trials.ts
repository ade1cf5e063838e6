import { gist } from "../../client/gist.ts";
import { aResult, errorCode, type Expectation } from "../../engine/expectations.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { broken, held, inconclusive, skipped, working } from "../../engine/outcome.ts";
import { compare, sendDetectingDrops, trial, usualControl } from "../../engine/trial.ts";
import { ERROR } from "../../spec/names.ts";
import { TASK_METHODS } from "../../spec/tasks.ts";
import { arrayAt, at, brief } from "../../wire/json.ts";
import { succeeded } from "../common/samples.ts";
import { taskClauses } from "./clauses.ts";
import { needs, newTask, NO_SUCH_TASK, runsToolTasks, TASK, toolWith } from "./lifetime.ts";
import { isPassingError } from "./messages.ts";
import { cancelUnwanted } from "./unwanted.ts";
import { taskExtensionClauses } from "./extension/clauses.ts";
import { declaring, hasTaskExtension, paramsFor } from "./extension/lifetime.ts";

const toolTasks = needs("requests", "tools", "call");

export const unknownId: Experiment = {
  id: "tasks/unknown-id",
  title: "An unknown task id gets error -32602",
  headline: "An unknown task id does not get error -32602",
  party: "server",
  clause: [taskClauses.unknownIdRefused, taskExtensionClauses.unknownIdRefused],
  covers: [taskExtensionClauses.unknownIdRefusedElsewhere],
  fix: "Answer each request about a task with error -32602 when no task has the id.",
  unless: (context) => !hasTaskExtension(context) && needs()(context),
  async run(context) {
    const { session, capabilities } = context;
    const control = await working(usualControl(context));
    const modern = context.era === "modern";
    const legacyMethods = [
      "tasks/get",
      "tasks/result",
      ...(at(capabilities, "tasks", "cancel") ? ["tasks/cancel"] : []),
    ];
    let finding = inconclusive("It was not tried.");
    for (const method of modern ? TASK_METHODS : legacyMethods) {
      const params = paramsFor(method, NO_SUCH_TASK);
      const clause =
        modern && method !== "tasks/get"
          ? taskExtensionClauses.unknownIdRefusedElsewhere
          : undefined;
      const answer = await sendDetectingDrops(session, control, (step) =>
        session.request(method, modern ? declaring(params) : params, step),
      );
      const what = `${method} for an unknown id`;
      finding = compare(
        { what, expect: [{ ...errorCode(ERROR.invalidParams), clause }], mark: NO_SUCH_TASK },
        answer,
        control,
      );
      if (finding.kind !== "held") break;
    }
    return finding;
  },
};

const BAD_CURSOR = "mcp-witness-no-such-cursor";

export const invalidCursor = trial({
  id: "tasks/invalid-cursor",
  title: "A bad cursor for tasks/list gets -32602",
  headline: "A bad cursor for tasks/list does not get -32602",
  party: "server",
  clause: taskClauses.badCursorRefused,
  fix: "Answer tasks/list with error -32602 when the cursor is not one that you gave.",
  unless: needs("list"),
  what: "tasks/list with a made-up cursor",
  mark: BAD_CURSOR,
  control: (session) => session.request("tasks/list"),
  trial: (session, step) => session.request("tasks/list", { cursor: BAD_CURSOR }, step),
  expect: [errorCode(ERROR.invalidParams)],
});

export const listed: Experiment = {
  id: "tasks/listed",
  title: "tasks/list holds each task that exists",
  headline: "tasks/list leaves out a task that exists",
  party: "server",
  clause: taskClauses.listed,
  single: true,
  fix: "List every task that tasks/get would return to this client, with nextCursor while there are more.",
  unless: (context) => toolTasks(context) || needs("list")(context),
  async run(context) {
    const { taskId, created, got, pages, gotAgain } = await newTask(context);
    const tasks = pages.flatMap(({ result }) => arrayAt(result, "tasks"));
    if (tasks.some((task) => at(task, "taskId") === taskId))
      return held("A new task is in the list.");
    const last = pages.at(-1);
    if (!last || !got.ok || !gotAgain.ok || last.result?.nextCursor !== undefined) {
      return inconclusive("The task was gone, or the list too long, before we could compare them.");
    }
    const lack = last.ok ? "no page of tasks/list has it" : `tasks/list got ${gist(last)}`;
    return broken(`tasks/get knows the task ${brief(taskId)}, but ${lack}.`, {
      answer: last,
      atMost: isPassingError(last.code) ? "warn" : undefined,
      trial: [...created.steps, got.exchange, ...pages.map(({ exchange }) => exchange)],
      assertion: "(.response.result.tasks // [] | length > 0)",
    });
  },
};

export const paramDecides: Experiment = {
  id: "tasks/id-from-params",
  title: "The taskId in params outranks _meta",
  headline: "The task in _meta is used instead of the taskId in params",
  party: "server",
  clause: taskClauses.paramDecides,
  single: true,
  fix: "In tasks/get, tasks/result and tasks/cancel, read only params.taskId.",
  unless: toolTasks,
  async run(context) {
    const { created, got, misled, gotAgain } = await newTask(context);
    await Promise.all([working(got), working(gotAgain)]);
    const what = "tasks/get with another task named in _meta";
    const finding = compare({ what, expect: [aResult], mark: NO_SUCH_TASK }, misled, got);
    return finding.kind === "skipped"
      ? finding
      : { ...finding, trial: [...created.steps, misled.exchange] };
  },
};

export const requiredRefused: Experiment = {
  id: "tasks/required-refused",
  title: "A task-only tool refuses a plain call",
  headline: "A task-only tool does not refuse a plain call properly",
  party: "server",
  clause: taskClauses.requiredRefused,
  single: true,
  fix: 'Answer error -32601, not a result, when a tool whose taskSupport is "required" is called without a task.',
  unless: toolTasks,
  async run(context) {
    const tool = await toolWith(context, ["required"], "tool that requires a task");
    const control = await working(usualControl(context));
    const answer = await context.calls.call(context.session, tool);
    if (answer.code === ERROR.invalidParams || answer.result?.isError === true) {
      // We made the arguments up, so they may be what was refused.
      const asTask = await context.calls.call(context.session, tool, { params: { task: TASK } });
      await cancelUnwanted(context, tool, asTask);
      const doubt = `The same call as a task got ${gist(asTask)}.`;
      if (!asTask.result?.task) return inconclusive(doubt, { answer: asTask });
    }
    // Another sentence offers -32600 for a request that lacks a required task.
    const code: Expectation = {
      ...errorCode(ERROR.methodNotFound),
      atMost: answer.code === ERROR.invalidRequest ? "warn" : undefined,
    };
    return compare(
      { what: `A plain call of ${brief(tool.name)}`, expect: [code] },
      answer,
      control,
    );
  },
};

export const forbiddenRefused: Experiment = {
  id: "tasks/forbidden-refused",
  title: "A tool without tasks refuses one",
  headline: "A tool without tasks does not refuse one properly",
  party: "server",
  clause: taskClauses.forbiddenRefused,
  single: true,
  fix: "Answer error -32601 when a task is asked of a tool whose taskSupport is absent or forbidden.",
  unless: toolTasks,
  async run(context) {
    const tool = await toolWith(context, ["forbidden"], "tool without task support");
    const control = await working(context.calls.call(context.session, tool));
    const answer = await context.calls.call(context.session, tool, { params: { task: TASK } });
    await cancelUnwanted(context, tool, answer);
    const expect = [errorCode(ERROR.methodNotFound)];
    return compare(
      { what: `A task for ${brief(tool.name)}, which allows none,`, expect, mark: '"task"' },
      answer,
      control,
    );
  },
};

export const undeclaredIgnored: Experiment = {
  id: "tasks/undeclared-ignored",
  title: "Without tasks, the task member is overlooked",
  headline: "The task member is not ignored by a server without tasks",
  party: "server",
  clause: taskClauses.undeclaredIgnored,
  // The same page forbids clients to send such a call, so none that conforms can meet this.
  atMost: "warn",
  single: true,
  fix: "If you declare no tasks for tools/call, run a call that has a task member as you would any other.",
  unless: (context) =>
    runsToolTasks(context) && skipped("The server declares tasks for its tools."),
  async run(context) {
    const tool = await toolWith(context, ["forbidden", "optional"], "tool");
    const answer = await context.calls.call(context.session, tool, { params: { task: TASK } });
    // The control costs a call of the user's tool, so it is made only when there is a refusal to explain.
    const control = succeeded(answer)
      ? undefined
      : await working(context.calls.call(context.session, tool));
    if (control && answer.ok) {
      if (!succeeded(control)) return inconclusive("The tool fails without a task member too.");
      const shown = {
        answer,
        control,
        marks: ['"task"'],
        assertion: ".response.result.isError != true",
      };
      return broken(`A call of ${brief(tool.name)} fails only with a task member.`, shown);
    }
    return compare(
      {
        what: `A call of ${brief(tool.name)} with a task member`,
        expect: [aResult],
        mark: '"task"',
      },
      answer,
      control,
    );
  },
};
