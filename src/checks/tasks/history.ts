import type { MessageEvent, TranscriptEvent } from "../../capture/events.ts";
import type { Rule, Tally } from "../../engine/rule.ts";
import { objectAt, stringAt } from "../../wire/json.ts";
import { ByTask, createdIn, tasksIn } from "./messages.ts";

const MODERN_METHODS = /^(tasks\/|subscriptions\/listen$|notifications\/(tasks|cancelled)$)/;

function taskIdIn(event: MessageEvent): unknown {
  const asked = event.answers?.params ?? event.message.value.params;
  return stringAt(asked, "taskId") ?? tasksIn(event)[0]?.taskId;
}

const MAX_STEPS = 10;
/** A repro waits somewhat longer than the client did, and leaves out the gaps that any client has. */
const PAUSE = { margin: 1.5, extraMs: 500, leastMs: 100, mostMs: 30_000 };

const movesTask = ({ session, answers, message }: MessageEvent) =>
  session.era === "modern" &&
  message.kind === "result" &&
  (answers?.method === "tasks/update" || answers?.method === "tasks/cancel");

/** No request of the extension waits for a task, so a repro has to pause where the client polled. */
function pace(earlier: Pick<TranscriptEvent, "exchange">[], last: TranscriptEvent): void {
  earlier.sort((a, b) => a.exchange.at - b.exchange.at);
  const steps = [...earlier, last].map(({ exchange }) => exchange);
  for (const [index, step] of steps.entries()) {
    const gapMs = step.at - (steps[index - 1] ?? step).at;
    if (gapMs >= PAUSE.leastMs)
      step.pauseMs ??= Math.min(PAUSE.mostMs, Math.ceil(gapMs * PAUSE.margin) + PAUSE.extraMs);
  }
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
        saw(event, breach) {
          if (!breach) return tally.saw(event);
          const after = [...historyOf(event), ...(breach.after ?? [])];
          if (event.session.era === "modern") pace(after, event);
          tally.saw(event, { ...breach, after });
        },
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
          else if (movesTask(event) && historyOf(event).length < MAX_STEPS)
            historyOf(event).push(event);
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
