import type { MessageEvent, TranscriptEvent } from "../../capture/events.ts";
import type { Rule, Tally } from "../../engine/rule.ts";
import { objectAt, stringAt } from "../../wire/json.ts";
import { ByTask, createdIn, tasksIn } from "./messages.ts";

const MODERN_METHODS = /^(tasks\/|subscriptions\/listen$|notifications\/(tasks|cancelled)$)/;

function taskIdIn(event: MessageEvent): unknown {
  const asked = event.answers?.params ?? event.message.value.params;
  return stringAt(asked, "taskId") ?? tasksIn(event)[0]?.taskId;
}

/** Adds to each breach the steps that made its task and waited for it, which a repro needs. */
export function withHistory(rule: Rule): Rule {
  return {
    ...rule,
    watch(tally) {
      const histories = new ByTask<MessageEvent[]>();
      const historyOf = (event: TranscriptEvent) =>
        (event.type === "message" && histories.get(event, taskIdIn(event))) || [];
      const telling: Tally = {
        capture: tally.capture,
        unsure: (event, why) => tally.unsure(event, why),
        saw: (event, breach) =>
          tally.saw(
            event,
            breach && { ...breach, after: [...historyOf(event), ...(breach.after ?? [])] },
          ),
      };
      const watcher = rule.watch(telling);
      return {
        ...watcher,
        when: mayConcernTasks,
        message(event) {
          watcher.message?.(event);
          const made = createdIn(event);
          if (made) histories.set(event, made.taskId, [event]);
          else if (event.answers?.method === "tasks/result") historyOf(event)[1] ??= event;
        },
      };
    },
  };
}

function mayConcernTasks(event: MessageEvent): boolean {
  const { session, message, answers } = event;
  if (session.era === "modern") {
    const method = answers?.method ?? stringAt(message.value, "method") ?? "";
    if (message.kind !== "result") return MODERN_METHODS.test(method);
    const { resultType, taskId, task } = objectAt(message.value, "result") ?? {};
    return resultType === "task" || Boolean(taskId ?? task) || method.startsWith("tasks/");
  }
  if (!session.sawStart || session.server.capabilities?.tasks || session.client.capabilities?.tasks)
    return true;
  const asked = answers ?? (message.kind === "request" ? message : undefined);
  return asked?.params?.task !== undefined || asked?.method.startsWith("tasks/") === true;
}
