/** Whether a server finds a task that it has made. */
import type { MessageEvent } from "../../../capture/events.ts";
import type { Rule, Tally, RuleHandlers } from "../../../engine/rule.ts";
import { ERROR, HEADER } from "../../../spec/names.ts";
import { header } from "../../../wire/headers.ts";
import { decodeValue } from "../../../wire/mirrored.ts";
import { authorizationIn } from "../../common/features.ts";
import { ByTask, createdIn, declaresTaskExtension, tasksIn } from "../messages.ts";
import { taskExtensionClauses as clauses } from "./clauses.ts";

interface KnownTask {
  made: MessageEvent;
  /** As last stated; Infinity for no limit. */
  ttlMs: number;
  /** The first poll that found it. */
  found?: MessageEvent;
}

/** The task's age on the server is not ours to know, so the end of its time is blurred. */
const SLACK_MS = 1000;
const NOT_FOUND: unknown[] = [ERROR.invalidParams, ERROR.methodNotFound, ERROR.resourceNotFound];

/** Under another login, or without its routing header, a poll may rightly miss the task. */
function isFairPoll({ answers, askedIn }: MessageEvent, { made }: KnownTask): boolean {
  if (answers?.method !== "tasks/get" || !declaresTaskExtension(answers)) return false;
  if (askedIn?.transport !== "http") return true;
  const name = header(askedIn.request.headers, HEADER.name);
  return (
    decodeValue(name ?? "") === answers.params?.taskId &&
    authorizationIn(askedIn) === authorizationIn(made.askedIn)
  );
}

/** Reports each poll within a task's time, and whether it missed the task. */
function watchPolls(
  onPoll: (event: MessageEvent, task: KnownTask, missed: boolean) => void,
): RuleHandlers {
  const known = new ByTask<KnownTask>();
  return {
    message(event) {
      const { message, answers } = event;
      // A cancelled task may be dropped, for all that the document says.
      if (message.kind === "request" && message.method === "tasks/cancel")
        known.forget(event, message.params?.taskId);
      if (event.from !== "server") return;
      const made = createdIn(event);
      if (made) known.set(event, made.taskId, { made: event, ttlMs: 0 });
      const task = known.get(event, answers?.params?.taskId);
      const ageMs = event.at - (task?.made.askedIn?.at ?? 0);
      const missed = message.kind === "error" && NOT_FOUND.includes(message.code);
      if (task && isFairPoll(event, task) && (missed || message.kind === "result")) {
        if (!missed || ageMs + SLACK_MS < task.ttlMs) onPoll(event, task, missed);
        if (!missed) task.found ??= event;
      }
      for (const { taskId, ttlMs } of tasksIn(event)) {
        const stated = known.get(event, taskId);
        if (stated) stated.ttlMs = ttlMs === null ? Infinity : Number(ttlMs);
      }
    },
  };
}

const FOUND = '(.response | has("result"))';

/** A capture hides which login a token stands for, and an export may leave out a cancellation. */
const isDoubtful = ({ capture }: Tally, { askedIn }: MessageEvent) =>
  capture.source !== "check" &&
  (capture.blind.length > 0 || authorizationIn(askedIn) !== undefined);

export const durable: Rule = {
  id: "tasks/durable",
  title: "A new task can be polled at once",
  headline: "A new task is not found",
  party: "server",
  clause: clauses.durable,
  fix: "Store the task where every instance can read it, and only then answer the call.",
  watch: (tally) =>
    watchPolls((event, { found, made }, missed) => {
      if (found) return;
      const afterMs = Math.max(0, Math.round((event.askedIn?.at ?? event.at) - made.at));
      tally.saw(
        event,
        missed && {
          message: `tasks/get does not find a task that the server gave out ${afterMs} ms before.`,
          assertion: FOUND,
          atMost: isDoubtful(tally, event) ? "warn" : undefined,
        },
      );
    }),
};

export const kept: Rule = {
  id: "tasks/kept",
  title: "A task lasts as long as its ttlMs says",
  headline: "A task is gone before its ttlMs is up",
  party: "server",
  clause: clauses.kept,
  fix: "Keep a task and its result until ttlMs after its creation, also once a client has read it.",
  watch: (tally) =>
    watchPolls((event, { found, made, ttlMs }, missed) => {
      if (!found) return;
      const limit = ttlMs === Infinity ? "null" : ttlMs;
      tally.saw(
        event,
        missed && {
          message: `A task with a ttlMs of ${limit} is gone after ${Math.round(event.at - made.at)} ms.`,
          assertion: FOUND,
          after: [found],
        },
      );
    }),
};
