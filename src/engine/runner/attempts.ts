/** Runs one experiment as often as it takes to believe the result. */
import type { Exchange } from "../../capture/exchange.ts";
import type { Answer } from "../../client/answer.ts";
import type { Result } from "../../results/result.ts";
import { citationFor, severity } from "../check.ts";
import type { Experiment, RuleTraffic } from "../experiment.ts";
import { resultOf, held, skipped } from "../outcome.ts";
import { isBroken, type Attempt } from "./attempt.ts";
import { looksTransient, combineAttempts } from "./combine-attempts.ts";
import type { RevisionRun } from "./revision-run.ts";
import { undisturbed } from "./undisturbed.ts";

/** A failure is tried this often in all before we report it. */
export const TO_CONFIRM = 3;

export interface Tried {
  result: Result;
  /** It failed only now and then, and in a way that any request of a flaky server might. */
  transient: boolean;
  /** The steps in which it failed. */
  failedIn?: Exchange[];
  /** The answers for whose silence it failed. They may still come. */
  awaited?: Answer[];
  /** It failed only beside other experiments. `alone` is its result without them, if it has one. */
  crowded?: { alone?: Result };
}

export async function tryExperiment(
  revisionRun: RevisionRun,
  experiment: Experiment,
): Promise<Tried> {
  const { options } = revisionRun.run;
  const resultFrom = (some: Pick<Attempt, "outcome">[]) =>
    resultOf(experiment, revisionRun.revision, combineAttempts(some.map((one) => one.outcome)));
  const early =
    (await revisionRun.within(experiment, (context) => experiment.unless?.(context))) ||
    (experiment.timed && options.quick && skipped("It has to wait.", "leave out --quick"));
  const attempts: Attempt[] = early ? [{ outcome: early, alone: true }] : [];
  while (attempts.length === 0 || (!early && wantsAnother(revisionRun, experiment, attempts))) {
    const confirming = attempts.some(isBroken);
    const run = experiment.run.bind(experiment);
    attempts.push(...(await undisturbed(revisionRun, experiment, run, confirming)));
  }
  const breaches = attempts.flatMap(({ outcome }) => (outcome.kind === "broken" ? outcome : []));
  const alone = attempts.filter((one) => one.alone);
  const result = resultFrom(attempts);
  return {
    result: { ...result, party: breaches[0]?.party ?? result.party },
    failedIn: breaches.flatMap(({ answer }) => answer?.exchange ?? []),
    awaited: breaches.flatMap(({ answer }) => (answer?.overtaken ? answer : [])),
    transient:
      attempts.some(({ outcome }) => outcome.kind === "held") &&
      breaches.length > 0 &&
      breaches.every(({ answer }) => answer && looksTransient(answer)),
    crowded:
      breaches.length > 0 && !alone.some(isBroken)
        ? { alone: alone.length > 0 ? resultFrom(alone) : undefined }
        : undefined,
  };
}

export async function sendTraffic(revisionRun: RevisionRun, traffic: RuleTraffic): Promise<void> {
  if (traffic.timed && revisionRun.run.options.quick) return;
  await undisturbed(revisionRun, traffic, (context) =>
    traffic.run(context).then(() => held("It is done.")),
  );
}

function wantsAnother(
  revisionRun: RevisionRun,
  experiment: Experiment,
  attempts: Attempt[],
): boolean {
  const { repeat, signal } = revisionRun.run.options;
  const last = attempts.at(-1)?.outcome;
  if (experiment.single || last?.kind === "skipped" || revisionRun.down || signal?.aborted)
    return false;
  if (repeat !== undefined) return attempts.length < repeat;
  const breach = attempts.map(({ outcome }) => outcome).find(({ kind }) => kind === "broken");
  // A silence has been repeated already, to tell it from a slow network.
  if (breach?.kind !== "broken" || breach.final || breach.answer?.overtaken || experiment.timed)
    return false;
  const level = citationFor(experiment, revisionRun.revision)?.level ?? "MAY";
  const grave = severity(level, experiment.atMost, breach.atMost) === "fail";
  const doubtful = breach.answer !== undefined && looksTransient(breach.answer);
  // Each crash costs a launch.
  const most = breach.answer?.failure?.kind === "exited" ? TO_CONFIRM - 1 : TO_CONFIRM;
  return (grave || doubtful) && attempts.length < most;
}
