/** Whether a client that declares the extension follows a task to its end. */
import { setTimeout as sleep } from "node:timers/promises";
import type { MessageEvent } from "../../../capture/events.ts";
import { broken, held, inconclusive, skipped, type Outcome } from "../../../engine/outcome.ts";
import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { pending, seconds } from "../../../engine/probe/observation.ts";
import type { Scenario } from "../../../engine/probe/scenario.ts";
import type { ScenarioRun } from "../../../engine/probe/scenario-run.ts";
import { canAsk } from "../../../server/kit/input.ts";
import type { Layer } from "../../../server/kit/layer.ts";
import { startTask, taskExtension, takesTasks } from "../../../server/kit/task-extension.ts";
import { hasEnded } from "../../../spec/tasks.ts";
import { hasListedTools, idle } from "../../client/controls.ts";
import { QUESTIONS } from "../../client/input/serves.ts";
import { createdIn, declaresTaskExtension, tasksIn } from "../messages.ts";
import { taskExtensionClauses as clauses } from "./clauses.ts";

/** Long enough for a few polls, which show whether the client keeps to the interval. */
const WORK_MS = 500;
const RESTED_MS = 1000;

const callsAsTasks: Layer = {
  method(call, next) {
    if (call.method !== "tools/call" || !takesTasks(call)) return next(call);
    return startTask(call, async (inner, task) => {
      await sleep(WORK_MS, undefined, { signal: inner.signal, ref: false });
      if (canAsk(inner, "elicitation/create")) await task.ask("word", QUESTIONS.elicitation);
      return next(inner);
    });
  },
};

const sent = (scenarioRun: ScenarioRun, method: string) =>
  scenarioRun.requests().filter(({ message }) => message.method === method);

const wasShown = ({ events }: ScenarioRun, test: (status: unknown) => boolean) =>
  events.some((event: MessageEvent) => tasksIn(event).some(({ status }) => test(status)));

const declares = (scenarioRun: ScenarioRun) =>
  scenarioRun.requests().some(({ message }) => declaresTaskExtension(message));

const hasTask = ({ events }: ScenarioRun) => events.some(createdIn);

function read(scenarioRun: ScenarioRun): Outcome | undefined {
  if (scenarioRun.requests().length === 0) return undefined;
  if (!declares(scenarioRun))
    return { ...skipped("The client does not declare the tasks extension."), declared: false };
  if (!hasTask(scenarioRun))
    return { ...skipped("This takes a tool call that declares the extension."), declared: true };
  const polls = sent(scenarioRun, "tasks/get").length;
  const details = {
    declared: true,
    measures: { polls },
    evidence: scenarioRun.evidence(/^(tools\/call|tasks\/)/),
  };
  if (sent(scenarioRun, "tasks/cancel").length > 0 && !wasShown(scenarioRun, isCompleted))
    return inconclusive("The client cancelled its task, as it may.", details);
  if (wasShown(scenarioRun, hasEnded))
    return held("The client followed a task to its end.", details);
  if (scenarioRun.events.some(isRefusedPoll))
    return inconclusive("The client polled its task in a way that we had to refuse.", details);
  if (!scenarioRun.hadItsTime) return pending("The client's task had not ended.", details);
  const how =
    scenarioRun.ending === "left"
      ? "exited"
      : `fell silent for ${seconds(scenarioRun.settings.windowMs)}`;
  if (
    wasShown(scenarioRun, (status) => status === "input_required") &&
    sent(scenarioRun, "tasks/update").length === 0
  ) {
    // A person may still be reading the form.
    return scenarioRun.settings.scripted
      ? broken(`The client's task asked for input, and the client ${how} without giving it.`, {
          ...details,
          clause: clauses.inputGiven,
        })
      : pending("The client had not answered what its task asks for.", details);
  }
  const when = polls === 0 ? "without polling it" : "before it had ended";
  return broken(`The client was given a task, and ${how} ${when}.`, details);
}

const isCompleted = (status: unknown) => status === "completed";

const isRefusedPoll = ({ answers, message }: MessageEvent) =>
  answers?.method === "tasks/get" && message.kind === "error";

const scenario: Scenario = {
  name: "tasks",
  summary: "Answers each tool call that declares the tasks extension with a task.",
  confirmed: true,
  layers: () => [taskExtension, callsAsTasks],
  needless: (others) => idle(others, "modern"),
  read,
  awaitsCall: (scenarioRun) =>
    hasListedTools(scenarioRun) && declares(scenarioRun) && !hasTask(scenarioRun),
  done(scenarioRun) {
    if (hasTask(scenarioRun)) return wasShown(scenarioRun, hasEnded);
    const called = sent(scenarioRun, "tools/call").length > 0;
    return !declares(scenarioRun) && (called || scenarioRun.silentMs >= RESTED_MS);
  },
};

export const followsTask = clientExperiment({
  id: "client/follows-task",
  title: "The client follows a task to its end",
  headline: "The client does not follow a task to its end",
  feature: "tasks extension",
  // A library may hand the task to its caller, so to leave one is no proof that it cannot cope.
  clause: clauses.followed,
  covers: [clauses.eitherResult, clauses.inputGiven],
  fix: 'When a result has the resultType "task", poll tasks/get until it ends and answer its inputRequests with tasks/update. Or else do not declare the extension.',
  scenarios: [scenario],
});
