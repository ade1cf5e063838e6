/** What a running task asks of the client, and the client's answers. */
import { isDeepStrictEqual } from "node:util";
import type { MessageEvent } from "../../../capture/events.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule } from "../../../engine/rule.ts";
import { META } from "../../../spec/names.ts";
import { MODERN } from "../../../spec/revisions.ts";
import { at, brief, objectAt, stringAt, type Json } from "../../../wire/json.ts";
import { NEEDS } from "../../common/input-requests.ts";
import { metaClauses } from "../../meta/clauses.ts";
import { askedAfter, ByTask, createdIn, tasksIn } from "../messages.ts";
import { taskExtensionClauses as clauses } from "./clauses.ts";

interface Question {
  request: Json | undefined;
  asked: MessageEvent;
  /** The first message that no longer showed it. */
  gone?: MessageEvent;
}

function reuse(key: string, request: Json | undefined, event: MessageEvent, first: Question) {
  const about = { marks: [JSON.stringify(key)], after: [first.asked] };
  if (!isDeepStrictEqual(request, first.request)) {
    return { ...about, message: `A task uses the key ${brief(key)} for two different requests.` };
  }
  const message = `A task asks under the key ${brief(key)} again, after it had stopped asking.`;
  // A poll may have reached a copy of the task that lags behind.
  const again: Breach = { ...about, message, atMost: "warn" };
  return first.gone !== undefined && askedAfter(event, first.gone) && again;
}

export const inputKeys: Rule = {
  id: "tasks/input-keys",
  title: "A task uses each input key for one request",
  headline: "A task reuses an input key",
  party: "server",
  clause: clauses.keysUnique,
  fix: "Give each input request of a task a key of its own, such as a counter. Clients answer a key only once.",
  watch(tally) {
    const byTask = new ByTask<Map<string, Question>>();
    return {
      message(event) {
        if (event.from !== "server") return;
        for (const task of tasksIn(event)) {
          if (createdIn(event)) byTask.forget(event, task.taskId);
          const questions = byTask.get(event, task.taskId) ?? new Map<string, Question>();
          byTask.set(event, task.taskId, questions);
          const open = objectAt(task, "inputRequests") ?? {};
          for (const [key, question] of questions) {
            if (!Object.hasOwn(open, key) && askedAfter(event, question.asked))
              question.gone ??= event;
          }
          for (const [key, request] of Object.entries(open)) {
            const first = questions.get(key);
            if (!first) questions.set(key, { request, asked: event });
            tally.saw(event, first && reuse(key, request, event, first));
          }
        }
      },
    };
  },
};

const capabilitiesOf = ({ answers }: MessageEvent) =>
  objectAt(answers?.params, "_meta", META.clientCapabilities);

export const inputDeclared: Rule = {
  id: "tasks/input-declared",
  title: "A task asks only for input that the client can give",
  headline: "A task asks for input that the client cannot give",
  party: "server",
  clause: metaClauses.undeclaredNotReliedOn,
  revisions: MODERN,
  fix: "Keep the capabilities of the call with its task, and ask for nothing that they lack.",
  watch(tally) {
    const made = new ByTask<MessageEvent>();
    return {
      message(event) {
        if (event.from !== "server") return;
        made.set(event, createdIn(event)?.taskId, event);
        for (const task of tasksIn(event)) {
          const call = made.get(event, task.taskId);
          if (!call) continue;
          for (const request of Object.values(objectAt(task, "inputRequests") ?? {})) {
            const method = stringAt(request, "method") ?? "";
            const needed = NEEDS.get(method);
            if (!needed) continue;
            tally.saw(
              event,
              ![call, event].some((one) => at(capabilitiesOf(one), needed)) && {
                message: `A task asks for ${method}, though neither its call nor the poll declared ${needed}.`,
                marks: [JSON.stringify(method)],
              },
            );
          }
        }
      },
    };
  },
};

export const answeredOnce: Rule = {
  id: "client/task-input-once",
  title: "The client answers each input request of a task once",
  headline: "The client answers an input request of a task twice",
  party: "client",
  clause: clauses.answeredOnce,
  fix: "Remember the keys that you have answered. A poll may go on showing them for a while.",
  watch(tally) {
    const byTask = new ByTask<Map<string, MessageEvent>>();
    return {
      message(event) {
        const { message, answers } = event;
        const update = message.kind === "request" ? message : answers;
        if (update?.method !== "tasks/update") return;
        const keys = Object.keys(objectAt(update.params, "inputResponses") ?? {});
        const taken = byTask.get(event, update.params?.taskId) ?? new Map<string, MessageEvent>();
        byTask.set(event, update.params?.taskId, taken);
        // An update that was not acknowledged may be sent again.
        if (message.kind === "result") for (const key of keys) taken.set(key, event);
        if (message.kind !== "request") return;
        for (const key of keys) {
          const first = taken.get(key);
          tally.saw(
            event,
            first && {
              message: `The client answers the key ${brief(key)} again, after the server took its first answer.`,
              marks: [JSON.stringify(key)],
              after: [first],
            },
          );
        }
      },
    };
  },
};
