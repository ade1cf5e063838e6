/** The side that runs a task: how it makes one, and how it describes one. */
import type { MessageEvent, Side } from "../../capture/events.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { header } from "../../wire/headers.ts";
import { at, brief, stringAt, type JsonObject } from "../../wire/json.ts";
import { taskClauses } from "./clauses.ts";
import { taskLifetimes } from "./lifetime.ts";
import { ByTask, createdIn, declaresTasks, taskIdFor, tasksIn } from "./messages.ts";
import { taskExtensionClauses } from "./extension/clauses.ts";

const SHAPE: Record<Side, string> = {
  server: "shape/server-messages",
  client: "client/message-shape",
};

export const created = (side: Side): Rule => ({
  ...taskIdFor(side, "tasks/created", "client/task-created"),
  title: "A request for a task is answered with one",
  headline: "A request for a task is not answered with one",
  clause: taskClauses.created,
  covers: [taskClauses.declared],
  fix: "Answer with { task } where you have declared tasks for the request, and only there.",
  traffic: taskLifetimes,
  watch: (tally) => ({
    message(event) {
      const { from, message, answers, session } = event;
      if (from !== side || !answers?.params?.task || message.kind !== "result") return;
      const declared = declaresTasks(event, side, answers);
      if (declared === undefined) return;
      if (createdIn(event)) {
        return tally.saw(
          event,
          !declared && {
            message: `The ${side} ran ${answers.method} as a task, which it had not declared.`,
            path: ".result.task",
            clause: taskClauses.declared,
          },
        );
      }
      const support = stringAt(
        session.tools.get(stringAt(answers.params, "name") ?? ""),
        "execution",
        "taskSupport",
      );
      const able =
        answers.method !== "tools/call" || support === "optional" || support === "required";
      // A tool error turns the request down.
      if (!declared || !able || at(message.result, "isError") === true) return;
      tally.saw(event, {
        message: `${answers.method} asked for a task, and got an ordinary result.`,
        path: ".result.task",
        assertion: ".response.result.task != null",
      });
    },
  }),
});

/** Fewer characters cannot hold 64 bits. */
const SHORTEST_SAFE_ID = 11;

const stemOf = (id: string) => id.replace(/\d{1,6}$/, "");

function isGuessable(id: string, previous: string | undefined): boolean {
  return (
    id.length < SHORTEST_SAFE_ID || (previous !== undefined && stemOf(id) === stemOf(previous))
  );
}

/** Length alone is a guess at how random an id is. One that counts on from the last is proof. */
function guessableUnderExtension(id: string, previous: string | undefined, path: string): Breach {
  const numberIn = (text = "") => Number(/\d{1,6}$/.exec(text)?.[0]);
  const counts = stemOf(id) === stemOf(previous ?? "") && numberIn(id) === numberIn(previous) + 1;
  return counts
    ? { message: `The task id ${brief(id)} counts on from ${brief(previous)}.`, path }
    : { message: `The task id ${brief(id)} is easy to guess.`, path, atMost: "warn" };
}

const isAnonymous = ({ exchange }: MessageEvent) =>
  exchange.transport === "http" && header(exchange.request.headers, "authorization") === undefined;

export const ids = (side: Side): Rule => ({
  ...taskIdFor(side, "tasks/ids", "client/task-ids"),
  title: "Task ids are unique and hard to guess",
  headline: "A task id is repeated or easy to guess",
  clause: [taskClauses.idUnique, taskExtensionClauses.idUnguessable],
  covers: [taskClauses.idIsString, taskClauses.idUnguessable],
  explainedBy: [SHAPE[side], "tasks/shape"],
  fix: "Give each task a random id, such as a UUID.",
  watch(tally) {
    const made = new ByTask<MessageEvent>();
    let previous: string | undefined;
    const flawOf = (event: MessageEvent, id: unknown): Breach | false => {
      const modern = event.session.era === "modern";
      const path = modern ? ".result.taskId" : ".result.task.taskId";
      if (typeof id !== "string") {
        return {
          message: `A task has the id ${brief(id)}, which is no string.`,
          path,
          clause: taskClauses.idIsString,
        };
      }
      const first = made.get(event, id);
      if (first) {
        // Under the extension, a call that is repeated may be given the task that it already has.
        const atMost = modern ? "warn" : undefined;
        return { message: `Two tasks have the id ${brief(id)}.`, path, atMost, after: [first] };
      }
      if (modern) return isGuessable(id, previous) && guessableUnderExtension(id, previous, path);
      const exposed =
        side === "server" && isAnonymous(event) && !tally.capture.blind.includes("credentials");
      return (
        exposed &&
        isGuessable(id, previous) && {
          message: `The task id ${brief(id)} is easy to guess, and no login protects it.`,
          path,
          clause: taskClauses.idUnguessable,
          // The server may tie its tasks to the session instead.
          atMost: "warn",
        }
      );
    };
    return {
      message(event) {
        const task = event.from === side ? createdIn(event) : undefined;
        if (!task) return;
        tally.saw(event, flawOf(event, task.taskId));
        made.set(event, task.taskId, event);
        previous = stringAt(task, "taskId");
      },
    };
  },
});

/** The calendar forms of ISO 8601, with or without separators. */
const ISO_TIME = /^\d{4}-?\d\d-?\d\dT\d\d(:?\d\d){0,2}([.,]\d+)?(Z|[+-]\d\d(:?\d\d)?)?$/i;

function fieldFlaw(task: JsonObject, { answers, session }: MessageEvent): Breach | undefined {
  const name = ["createdAt", "lastUpdatedAt"].find(
    (each) => !ISO_TIME.test(stringAt(task, each) ?? ""),
  );
  if (name)
    return {
      message: `A task has ${brief(task[name])} as its ${name}, which is no ISO 8601 time.`,
      marks: [`"${name}"`],
    };
  if (session.era === "modern" || answers?.method !== "tasks/get" || task.ttl !== undefined)
    return undefined;
  return {
    message: "The answer to tasks/get has no ttl.",
    path: ".result.ttl",
    clause: taskClauses.ttlStated,
  };
}

export const fields = (side: Side): Rule => ({
  ...taskIdFor(side, "tasks/times", "client/task-times"),
  title: "A task has its times and its ttl",
  headline: "A task's times or ttl are missing or wrong",
  clause: [taskClauses.timestamps, taskExtensionClauses.timestamps],
  covers: [taskClauses.ttlStated],
  explainedBy: [SHAPE[side], "tasks/shape"],
  fix: "Give each task createdAt and lastUpdatedAt as in 2025-11-25T10:30:00Z, and a ttl, which may be null.",
  watch: (tally) => ({
    message(event) {
      if (event.from !== side) return;
      for (const task of tasksIn(event)) tally.saw(event, fieldFlaw(task, event));
    },
  }),
});
