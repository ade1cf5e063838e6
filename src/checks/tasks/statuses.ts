/** The side that runs a task: how the task goes on, and how it ends. */
import type { MessageEvent, Side } from "../../capture/events.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { ERROR } from "../../spec/names.ts";
import { inspectResult } from "../../spec/shapes/messages.ts";
import { hasEnded } from "../../spec/tasks.ts";
import { at, brief, isObject, stringAt } from "../../wire/json.ts";
import { idKey } from "../../wire/jsonrpc.ts";
import { cancelledId, isCancellation } from "../cancellation/notifications.ts";
import { progressClauses } from "../progress/clauses.ts";
import { breachFor } from "../shape/inspection.ts";
import { taskClauses } from "./clauses.ts";
import { taskExtensionClauses } from "./extension/clauses.ts";
import {
  askedAfter,
  ByTask,
  createdIn,
  Endings,
  isPassingError,
  relatedTask,
  taskIdFor,
  tasksIn,
} from "./messages.ts";

const failedInPassing = ({ message }: MessageEvent) =>
  message.kind === "error" && isPassingError(message.code);

export const statuses = (side: Side): Rule => ({
  ...taskIdFor(side, "tasks/statuses", "client/task-statuses"),
  title: "A task starts working, and ends once",
  headline: "A task takes a status that it may not have",
  clause: [taskClauses.endIsFinal, taskExtensionClauses.endIsFinal],
  covers: [taskClauses.startsWorking],
  explainedBy: [side === "server" ? "tasks/ids" : "client/task-ids"],
  fix: "Create a task as working, and never change a status of completed, failed or cancelled.",
  watch(tally) {
    const endings = new Endings(tally.capture);
    return {
      message(event) {
        if (event.from !== side) return;
        const modern = event.session.era === "modern";
        for (const { taskId, status, createdAt, lastUpdatedAt, ttlMs } of tasksIn(event)) {
          const end = endings.get(event, taskId);
          // The extension lets a task start in any status, and fail once its time is up.
          const ageMs =
            Date.parse(String(stringAt(lastUpdatedAt))) - Date.parse(String(stringAt(createdAt)));
          if (modern && status === "failed" && typeof ttlMs === "number" && ageMs >= ttlMs)
            continue;
          if (createdIn(event)) {
            tally.saw(
              event,
              !modern &&
                status !== "working" && {
                  message: `A new task has the status ${brief(status)}.`,
                  path: ".result.task.status",
                  clause: taskClauses.startsWorking,
                  // It may have moved on before the answer was written.
                  atMost: "warn",
                },
            );
          } else if (end && (hasEnded(status) || askedAfter(event, end.event))) {
            tally.saw(
              event,
              status !== end.status && {
                message: `A task that was ${end.status} is later ${brief(status)}.`,
                marks: [JSON.stringify(status) ?? ""],
                after: [end.event],
              },
            );
          }
        }
        endings.note(event);
      },
    };
  },
});

export const cancellation = (side: Side): Rule => ({
  ...taskIdFor(side, "tasks/cancellation", "client/task-cancellation"),
  title: "Only a running task can be cancelled",
  headline: "Cancelling a task gives the wrong outcome",
  clause: taskClauses.cancelledFirst,
  covers: [taskClauses.endedNotCancelled],
  fix: "Set the status to cancelled before you answer tasks/cancel, and answer -32602 if the task has ended.",
  watch(tally) {
    const refusals = new ByTask<MessageEvent>();
    const endings = new Endings(tally.capture);
    return {
      message(event) {
        const { from, message, answers, session } = event;
        if (from !== side) return;
        if (
          answers?.method === "tasks/cancel" &&
          at(session[side].capabilities, "tasks", "cancel")
        ) {
          const end = endings.get(event, answers.params?.taskId);
          const status = message.kind === "result" ? at(message.result, "status") : undefined;
          if (end && askedAfter(event, end.event)) {
            const code = message.kind === "error" ? message.code : undefined;
            tally.saw(
              event,
              code !== ERROR.invalidParams && {
                message: `Cancelling a task that was already ${end.status} got ${message.kind === "error" ? `error ${code}` : "a result"}, not error -32602.`,
                clause: taskClauses.endedNotCancelled,
                atMost: failedInPassing(event) ? "warn" : undefined,
                assertion: ".response.error.code == -32602",
                after: [end.event],
              },
            );
          } else if (message.kind === "result") {
            tally.saw(
              event,
              status !== "cancelled" && {
                message: `The answer to tasks/cancel has the status ${brief(status)}.`,
                path: ".result.status",
                assertion: '(.response.result.status // "cancelled") == "cancelled"',
              },
            );
          } else refusals.set(event, answers.params?.taskId, event);
        } else if (answers?.method === "tasks/get" && message.kind === "result") {
          const refusal = refusals.get(event, answers.params?.taskId);
          const status = stringAt(message.result, "status");
          if (refusal && status && !hasEnded(status) && askedAfter(event, refusal)) {
            tally.saw(event, {
              message: `tasks/cancel was refused, and afterwards the task is still ${brief(status)}.`,
              atMost: failedInPassing(refusal) ? "warn" : undefined,
              assertion: '.response.result.status | . != "working" and . != "input_required"',
              after: [refusal],
            });
          }
        }
        endings.note(event);
      },
    };
  },
});

function unlikeResultOf(method: string | undefined, event: MessageEvent): Breach | undefined {
  const { from, message, revision } = event;
  if (!method || !revision || message.kind !== "result" || !isObject(message.result))
    return undefined;
  const flaw = inspectResult(from, { method }, message.result, revision)?.get("structure");
  return flaw && breachFor(event, flaw);
}

export const results = (side: Side): Rule => ({
  ...taskIdFor(side, "tasks/result", "client/task-result"),
  title: "tasks/result waits, and gives the outcome",
  headline: "tasks/result does not wait for the outcome, or gives another",
  clause: taskClauses.resultReturned,
  covers: [taskClauses.resultWaits],
  fix: "Hold the answer to tasks/result until the task has ended, and then give the request's own result or error.",
  watch(tally) {
    const endings = new Endings(tally.capture);
    const given = new ByTask<MessageEvent>();
    const methods = new ByTask<string>();
    /** By the request's id. */
    const givenUp = new ByTask<true>();
    return {
      message(event) {
        const { from, message, answers } = event;
        if (from !== side && isCancellation(event))
          givenUp.set(event, idKey(cancelledId(event)), true);
        if (from !== side) return;
        endings.note(event);
        if (answers) methods.set(event, createdIn(event)?.taskId, answers.method);
        const taskId = answers?.params?.taskId;
        if (answers?.method === "tasks/result") {
          if (message.kind === "error" && givenUp.get(event, idKey(answers.id))) return;
          given.set(event, taskId, event);
          const end = endings.get(event, taskId);
          // A task may be deleted at any time after its ttl, and is then unknown.
          if (
            end?.status !== "completed" ||
            (message.kind === "error" && message.code === ERROR.invalidParams)
          )
            return;
          tally.saw(
            event,
            message.kind === "error"
              ? {
                  message: `tasks/result for a completed task got error ${message.code}.`,
                  assertion: '(.response | has("result"))',
                  atMost: failedInPassing(event) ? "warn" : undefined,
                  after: [end.event],
                }
              : unlikeResultOf(methods.get(event, taskId), event),
          );
        } else if (answers?.method === "tasks/get" && message.kind === "result") {
          const result = given.get(event, taskId);
          const status = at(message.result, "status");
          if (!result || !askedAfter(event, result)) return;
          given.forget(event, taskId);
          // A server whose own wait runs out has little choice but to answer with an error.
          const refused = result.message.kind === "error";
          const gaveUp = refused && result.at - (result.askedIn?.at ?? 0) > 5000;
          const atMost = gaveUp || failedInPassing(result) ? "warn" : undefined;
          if (refused && status === "completed") {
            const message =
              "tasks/result got an error, although the task is there and has completed.";
            return tally.saw(result, {
              message,
              atMost,
              assertion: '(.response | has("result"))',
            });
          }
          // The error of a task that failed or was cancelled may be its outcome, or a refusal.
          if (refused && hasEnded(status)) return;
          tally.saw(
            event,
            !hasEnded(status) && {
              message: `tasks/result was answered while the task was still ${brief(status)}.`,
              clause: taskClauses.resultWaits,
              atMost,
              after: [result],
            },
          );
        }
      },
    };
  },
});

export const related = (side: Side): Rule => ({
  ...taskIdFor(side, "tasks/related", "client/task-related"),
  title: "A task's messages name it in _meta",
  headline: "A task's message does not name it in _meta",
  clause: taskClauses.related,
  covers: [taskClauses.resultNamesTask],
  fix: "Put io.modelcontextprotocol/related-task, with the taskId, in the _meta of each message that belongs to a task.",
  watch: (tally) => ({
    message(event) {
      const { from, message, answers, during, askedIn } = event;
      if (from !== side) return;
      if (message.kind === "result" && answers) {
        const fetched = answers.method === "tasks/result";
        if (!fetched && answers.method.startsWith("tasks/")) return;
        const due = fetched ? stringAt(answers.params, "taskId") : relatedTask(answers.params);
        if (due === undefined) return;
        // The answer that makes a task of a task's request belongs to both, and can name only one.
        if (createdIn(event) && relatedTask(message.result) === createdIn(event)?.taskId) return;
        tally.saw(
          event,
          relatedTask(message.result) !== due && {
            message: `The answer to ${answers.method} does not name its task in _meta.`,
            path: ".result._meta",
            clause: fetched ? taskClauses.resultNamesTask : undefined,
            assertion: fetched
              ? '.response.result._meta["io.modelcontextprotocol/related-task"] != null'
              : undefined,
            after: askedIn && [{ exchange: askedIn }],
          },
        );
      } else if (
        message.kind === "request" &&
        message.method !== "ping" &&
        during?.method === "tasks/result"
      ) {
        tally.saw(
          event,
          relatedTask(message.params) === undefined && {
            message: `${message.method} came on the stream of tasks/result, and names no task in _meta.`,
            path: ".params._meta",
            // That it belongs to the task is likely, but not certain.
            atMost: "warn",
          },
        );
      }
    },
  }),
});

export const progressStops = (side: Side): Rule => ({
  ...taskIdFor(side, "tasks/progress-stops", "client/task-progress-stops"),
  title: "No progress follows the end of a task",
  headline: "Progress follows the end of a task",
  clause: progressClauses.taskStops,
  fix: "Stop reporting progress before you set a task's final status.",
  watch(tally) {
    const endings = new Endings(tally.capture);
    const taskOfToken = new ByTask<unknown>();
    return {
      message(event) {
        const { from, message, answers } = event;
        if (from !== side) return;
        endings.note(event);
        const token = answers?.params?.task && at(answers.params, "_meta", "progressToken");
        if (token !== undefined) taskOfToken.set(event, idKey(token), createdIn(event)?.taskId);
        if (message.kind !== "notification" || message.method !== "notifications/progress") return;
        const taskId = taskOfToken.get(event, idKey(message.params?.progressToken));
        if (taskId === undefined) return;
        const end = endings.get(event, taskId);
        tally.saw(
          event,
          end && {
            message: `Progress was reported for a task that was already ${end.status}.`,
            // Messages on different streams may overtake each other.
            atMost: end.event.channel === event.channel ? undefined : "warn",
            after: [end.event],
          },
        );
      },
      // A token is free for a new request once its task has ended.
      inAnyRevision: {
        only: ({ from, kind }) => from !== side && kind === "request",
        message(event) {
          const token = at(event.message.value, "params", "_meta", "progressToken");
          if (token !== undefined) taskOfToken.forget(event, idKey(token));
        },
      },
    };
  },
});
