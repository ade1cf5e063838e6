/** The side that asks for a task. */
import type { MessageEvent, SessionState, Side } from "../../capture/events.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { hasEnded } from "../../spec/tasks.ts";
import { at, brief, stringAt } from "../../wire/json.ts";
import { idKey, type Request } from "../../wire/jsonrpc.ts";
import { cancellationClauses } from "../cancellation/clauses.ts";
import { taskClauses } from "./clauses.ts";
import { taskExtensionClauses } from "./extension/clauses.ts";
import { ByTask, createdIn, declaresTasks, otherSide, taskIdFor } from "./messages.ts";

function toolFlaw(
  { session }: MessageEvent,
  request: Request,
  declared: boolean,
): Breach | false | undefined {
  const name = stringAt(request.params, "name") ?? "";
  const tool = session.tools.get(name);
  const support = stringAt(tool, "execution", "taskSupport");
  if (!request.params?.task) {
    if (!declared || support !== "required") return undefined;
    return {
      message: `${brief(name)} requires a task, and was called without one.`,
      clause: taskClauses.requiredAsked,
    };
  }
  const path = ".params.task";
  if (!declared) {
    const message = `${brief(name)} was called as a task, though the server declares none for tools.`;
    return { message, path, clause: taskClauses.toolTasksDeclared };
  }
  if (!tool) return undefined;
  return (
    support !== "optional" &&
    support !== "required" && {
      message: `${brief(name)} was called as a task, which its listing does not allow.`,
      path,
      clause: taskClauses.forbiddenNotAsked,
    }
  );
}

export const asked = (side: Side): Rule => ({
  ...taskIdFor(side, "tasks/asked-as-declared", "client/task-asked-as-declared"),
  title: "A task is asked for as the other side allows",
  headline: "A task is asked for in a way that the other side does not allow",
  clause: taskClauses.askedOnlyIfDeclared,
  covers:
    side === "client"
      ? [taskClauses.toolTasksDeclared, taskClauses.forbiddenNotAsked, taskClauses.requiredAsked]
      : [],
  fix: "Ask for a task only where the capabilities, and a tool's execution.taskSupport, allow one.",
  watch: (tally) => ({
    message(event) {
      const { from, message } = event;
      if (from !== side || message.kind !== "request") return;
      // The official SDK repeats `task` when it polls, where the member asks for nothing.
      if (message.method.startsWith("tasks/")) return;
      const isTool = message.method === "tools/call";
      if (!message.params?.task && !(isTool && event.session.server.capabilities?.tasks)) return;
      const declared = declaresTasks(event, otherSide(side), message);
      if (declared === undefined) return;
      const breach = isTool
        ? toolFlaw(event, message, declared)
        : !declared && {
            message: `${message.method} asks for a task, which the ${otherSide(side)} has not declared.`,
            path: ".params.task",
          };
      if (breach !== undefined) tally.saw(event, breach);
    },
  }),
});

export const cancelledByRequest = (side: Side): Rule => ({
  ...taskIdFor(side, "tasks/cancelled-by-request", "client/task-cancelled-by-request"),
  title: "A task is cancelled with tasks/cancel",
  headline: "A task is cancelled without tasks/cancel",
  clause: [cancellationClauses.tasksByRequest, taskExtensionClauses.cancelledByRequest],
  fix: "Once a task exists, cancel it with tasks/cancel, not with notifications/cancelled.",
  watch(tally) {
    const madeBy = new ByTask<MessageEvent>();
    return {
      inAnyRevision: {
        only: ({ from, kind }) => from === side && kind === "request",
        // In the modern era an id is free again once its request has been answered.
        when: ({ session }) => session.era === "modern",
        message: (event) => madeBy.forget(event, idKey(event.message.value.id)),
      },
      message(event) {
        const { from, message, answers } = event;
        if (from !== side) {
          if (createdIn(event)) madeBy.set(event, idKey(answers?.id), event);
        } else if (message.kind === "request" && message.method === "tasks/cancel")
          tally.saw(event);
        else if (message.kind === "notification" && message.method === "notifications/cancelled") {
          const made = event.session.ambiguous
            ? undefined
            : madeBy.get(event, idKey(message.params?.requestId));
          if (!made) return;
          tally.saw(event, {
            message: "A request that had become a task was cancelled with notifications/cancelled.",
            // The notification may have crossed the answer that gave the task's id.
            atMost: event.at - made.at < 250 ? "warn" : undefined,
            after: [made],
          });
        }
      },
    };
  },
});

/** One early poll may be the user's doing. */
const HASTY_POLLS = 3;

export const polling = (side: Side): Rule => ({
  ...taskIdFor(side, "tasks/polling", "client/task-polling"),
  title: "Polling keeps to pollInterval",
  headline: "Polling is faster than pollInterval",
  clause: [taskClauses.pollInterval, taskExtensionClauses.pollInterval],
  fix: "Between one tasks/get and the next, wait as long as the task's pollInterval or pollIntervalMs says.",
  watch(tally) {
    const polls = new ByTask<{ last: MessageEvent; interval: number; hasty: number }>();
    return {
      message(event) {
        const { from, message, answers, session } = event;
        const name = session.era === "modern" ? "pollIntervalMs" : "pollInterval";
        // It is natural to look at once what an answer has done.
        if (answers?.method === "tasks/update") polls.forget(event, answers.params?.taskId);
        if (from !== side && answers?.method === "tasks/get" && message.kind === "result") {
          const { taskId } = answers.params ?? {};
          const interval = at(message.result, name);
          if (typeof interval !== "number" || hasEnded(at(message.result, "status")))
            return polls.forget(event, taskId);
          polls.set(event, taskId, {
            last: event,
            interval,
            hasty: polls.get(event, taskId)?.hasty ?? 0,
          });
        } else if (from === side && message.kind === "request" && message.method === "tasks/get") {
          const poll = polls.get(event, message.params?.taskId);
          if (!poll) return;
          const waited = Math.round(event.exchange.at - (poll.last.askedIn?.at ?? 0));
          poll.hasty = waited < poll.interval / 2 ? poll.hasty + 1 : 0;
          if (poll.hasty > 0 && poll.hasty < HASTY_POLLS) return;
          tally.saw(
            event,
            poll.hasty > 0 && {
              message: `The ${side} polls every ${waited} ms, though ${name} is ${poll.interval}.`,
              after: [poll.last],
            },
          );
        }
      },
    };
  },
});

export const cursors = (side: Side): Rule => ({
  ...taskIdFor(side, "tasks/cursors", "client/task-cursors"),
  title: "A cursor of tasks/list comes back as it was",
  headline: "A cursor of tasks/list comes back changed",
  clause: taskClauses.cursorOpaque,
  explainedBy: side === "client" ? ["client/cursor-opaque"] : [],
  fix: "Send back nextCursor exactly, and make up no cursor.",
  watch(tally) {
    const given = new ByTask<true>();
    const listed = new WeakSet<SessionState>();
    return {
      message(event) {
        const { from, message, answers, session } = event;
        if (from !== side && answers?.method === "tasks/list" && message.kind === "result") {
          listed.add(session);
          given.set(event, at(message.result, "nextCursor"), true);
        }
        if (from !== side || message.kind !== "request" || message.method !== "tasks/list") return;
        const cursor = stringAt(message.params, "cursor");
        if (cursor === undefined || !listed.has(session) || !session.sawStart) return;
        tally.saw(
          event,
          !given.get(event, cursor) && {
            message: `tasks/list has the cursor ${brief(cursor)}, which was never given in this session.`,
            path: ".params.cursor",
            // It may have been kept from an earlier session.
            atMost: "warn",
          },
        );
      },
    };
  },
});
