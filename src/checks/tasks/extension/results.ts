/** What a server's results about tasks have to look like. */
import type { MessageEvent } from "../../../capture/events.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule } from "../../../engine/rule.ts";
import type { Clause } from "../../../spec/clause.ts";
import { declaresExtension } from "../../../spec/extensions.ts";
import { LATEST } from "../../../spec/revisions.ts";
import { inputRequests } from "../../../spec/shapes/client-features.ts";
import { extensionTask } from "../../../spec/shapes/common.ts";
import { inspect, type Flaw } from "../../../spec/shapes/inspect.ts";
import { inspectResult } from "../../../spec/shapes/messages.ts";
import { anyObject, integer, object, string, type Shape } from "../../../spec/shapes/shape.ts";
import { TASK_METHODS, TASKS } from "../../../spec/tasks.ts";
import { at, brief, objectAt, stringAt, type JsonObject } from "../../../wire/json.ts";
import { member } from "../../common/events.ts";
import { breachFor } from "../../shape/inspection.ts";
import { createdIn, declaresTaskExtension, tasksIn } from "../messages.ts";
import { taskExtensionClauses as clauses } from "./clauses.ts";
import { extensionTasks } from "./lifetime.ts";

const resultOf = ({ from, message }: MessageEvent) =>
  from === "server" ? objectAt(message.value, "result") : undefined;

export const onlyIfDeclared: Rule = {
  id: "tasks/only-if-declared",
  title: "A task answers only a request that declares the extension",
  headline: "A task answers a request that does not declare the extension",
  party: "server",
  clause: clauses.onlyIfDeclared,
  fix: `Look for ${TASKS} in the capabilities of each request. Without it, do the work at once or answer error -32021.`,
  traffic: extensionTasks,
  watch: (tally) => ({
    message(event) {
      const { answers, session } = event;
      if (!answers || !createdIn(event)) return;
      const about = { path: ".result.resultType", marks: member("resultType", "task") };
      if (!declaresTaskExtension(answers)) {
        return tally.saw(event, {
          ...about,
          message: `${brief(answers.method)} got a task, though it did not declare the extension.`,
          assertion: '.response.result.resultType != "task"',
        });
      }
      const { capabilities } = session.server;
      tally.saw(
        event,
        capabilities &&
          !declaresExtension(capabilities, TASKS) && {
            ...about,
            message: "The server answered with a task, though it does not declare the extension.",
            headline: "The server makes tasks without declaring the extension",
            fix: `List ${TASKS} under capabilities.extensions in the result of server/discover.`,
            // The sentence that has a server declare it has no keyword.
            atMost: "warn",
          },
      );
    },
  }),
};

const looksLikeTask = (value: unknown) =>
  ["taskId", "status", "createdAt"].every((name) => stringAt(value, name) !== undefined);

function typeFlaw(method: string, result: JsonObject): Breach | false | undefined {
  const type = result.resultType;
  const flaw = (message: string, due: string): Breach => ({
    message,
    path: ".result.resultType",
    marks: member("resultType", type),
    assertion: `.response.result.resultType ${due}`,
  });
  if (TASK_METHODS.includes(method)) {
    return (
      type !== "complete" && {
        ...flaw(`The answer to ${method} has the resultType ${brief(type)}.`, '== "complete"'),
        clause: clauses.typeOfAnswers,
        // Two examples of the document itself show a polled task with this type.
        atMost: method === "tasks/get" && type === "task" ? "warn" : undefined,
      }
    );
  }
  if (type === "task") {
    const message = `${brief(method)} got a task, which only tools/call can.`;
    // Later editions may let other requests become tasks.
    const atMost = looksLikeTask(result) ? "warn" : undefined;
    return method !== "tools/call" && { ...flaw(message, '!= "task"'), atMost };
  }
  if (method !== "tools/call" || !(looksLikeTask(result) || looksLikeTask(result.task))) return;
  return {
    ...flaw(`A new task has the resultType ${brief(type)}.`, '== "task"'),
    // A tool's ordinary result is free to have further members.
    atMost: at(result, "content", 0) === undefined ? undefined : "warn",
  };
}

export const resultTypes: Rule = {
  id: "tasks/result-type",
  title: "resultType tells a new task from any other result",
  headline: "resultType does not tell a new task from other results",
  party: "server",
  clause: clauses.typeOfTask,
  covers: [clauses.typeOfAnswers],
  explainedBy: ["jsonrpc/result-type"],
  fix: 'Give a new task the resultType "task", and the answers to tasks/get, tasks/update and tasks/cancel "complete".',
  watch: (tally) => ({
    message(event) {
      const { answers } = event;
      const result = resultOf(event);
      if (!answers || !result || !declaresTaskExtension(answers)) return;
      const flaw = typeFlaw(answers.method, result);
      if (flaw !== undefined) tally.saw(event, flaw);
    },
  }),
};

const TASK = object(extensionTask);

/** What each status adds to a task that is polled or announced. */
const DETAILS = new Map<unknown, [Shape, Clause]>([
  ["input_required", [object({ inputRequests }), clauses.inputShown]],
  ["completed", [object({ result: anyObject }), clauses.resultShown]],
  ["failed", [object({ error: object({ code: integer, message: string }) }), clauses.errorShown]],
]);

const flawIn = (task: JsonObject, shape: Shape) =>
  inspect(task, shape, LATEST.modern).get("structure");

function resultFlaw(task: JsonObject): Flaw | undefined {
  const result = task.status === "completed" && objectAt(task, "result");
  const flaw =
    result &&
    inspectResult("server", { method: "tools/call" }, result, LATEST.modern)?.get("structure");
  return flaw ? { ...flaw, path: ["result", ...flaw.path] } : undefined;
}

const hasToolError = (task: JsonObject) =>
  [task.result, task.error].some((outcome) => at(outcome, "isError") === true);

function shapeFlaw(event: MessageEvent, task: JsonObject): Breach | undefined {
  const isNew = createdIn(event) !== undefined;
  const basic = flawIn(task, TASK);
  if (basic) return { ...breachFor(event, basic), clause: isNew ? clauses.typeOfTask : undefined };
  const [shape, clause] = DETAILS.get(task.status) ?? [];
  const flaw = !isNew && shape && (flawIn(task, shape) ?? resultFlaw(task));
  if (flaw) return { ...breachFor(event, flaw), clause };
  const fraction = inspect(task, TASK, LATEST.modern).get("whole-number");
  return fraction && { ...breachFor(event, fraction), atMost: "warn" };
}

export const shape: Rule = {
  id: "tasks/shape",
  title: "A task holds what its status calls for",
  headline: "A task lacks a member, or has one of the wrong type",
  party: "server",
  clause: clauses.described,
  covers: [clauses.inputShown, clauses.resultShown, clauses.errorShown],
  explainedBy: ["tasks/tool-error-completes"],
  fix: "Give every task its taskId, status, createdAt, lastUpdatedAt and ttlMs. In tasks/get, add inputRequests, result or error, by its status.",
  watch: (tally) => ({
    message(event) {
      if (event.from !== "server") return;
      for (const task of tasksIn(event)) tally.saw(event, shapeFlaw(event, task));
    },
  }),
};

export const toolErrorCompletes: Rule = {
  id: "tasks/tool-error-completes",
  title: "A tool's own error completes a task",
  headline: "A tool's own error fails a task",
  party: "server",
  clause: clauses.toolErrorCompletes,
  fix: 'When the tool returns isError, set the status to "completed" and put its result in result.',
  watch: (tally) => ({
    message(event) {
      if (event.from !== "server") return;
      for (const task of tasksIn(event).filter(hasToolError)) {
        tally.saw(
          event,
          task.status === "failed" && {
            message: "A task is failed, though what it holds is a tool's result with isError.",
            marks: member("status", "failed"),
          },
        );
      }
    },
  }),
};

export const acknowledged: Rule = {
  id: "tasks/acknowledged",
  title: "An update or a cancellation gets an empty result",
  headline: "An update or a cancellation gets more than an empty result",
  party: "server",
  clause: clauses.acknowledged,
  fix: 'Answer tasks/update and tasks/cancel with {"resultType": "complete"}. The client polls for the rest.',
  watch: (tally) => ({
    message(event) {
      const method = event.answers?.method;
      const result = resultOf(event);
      if (!result || (method !== "tasks/update" && method !== "tasks/cancel")) return;
      const extra = Object.keys(result).find((name) => name !== "resultType" && name !== "_meta");
      tally.saw(
        event,
        extra !== undefined && {
          message: `The answer to ${method} is not empty: it has ${brief(extra)}.`,
          marks: [JSON.stringify(extra)],
          assertion: "(.response.result // {} | del(.resultType, ._meta)) == {}",
          extensible: true,
        },
      );
    },
  }),
};
