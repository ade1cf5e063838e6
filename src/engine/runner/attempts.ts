/** Runs one experiment as often as it takes to believe the result. */
import type { Exchange } from "../../capture/exchange.ts";
import { problemOf, THROTTLED } from "../../client/problem.ts";
import { PipedWire } from "../../client/wires/piped.ts";
import { messageOf } from "../../errors.ts";
import { citationFor, severity } from "../check.ts";
import type { Result } from "../../results/result.ts";
import {
  sessionFor,
  type Activity,
  type Experiment,
  type ExperimentContext,
  type RuleTraffic,
} from "../experiment.ts";
import { resultOf, held, inconclusive, skipped, EndAttempt, type Outcome } from "../outcome.ts";
import type { RevisionRun } from "./revision-run.ts";
import { looksTransient, combineAttempts, unlessInconclusive } from "./combine-attempts.ts";

/** A failure is tried this often in all before we report it. */
const TO_CONFIRM = 3;

export interface Tried {
  result: Result;
  /** It failed only now and then, and in a way that any request of a flaky server might. */
  transient: boolean;
  /** The steps in which it failed. */
  failedIn?: Exchange[];
}

export async function tryExperiment(
  revisionRun: RevisionRun,
  experiment: Experiment,
): Promise<Tried> {
  const { options } = revisionRun.run;
  const outcomes: Outcome[] = [];
  const early = await revisionRun.within(experiment, (context) => experiment.unless?.(context));
  if (early) outcomes.push(early);
  else if (experiment.timed && options.quick) {
    outcomes.push(skipped("It has to wait.", "leave out --quick"));
  } else {
    do outcomes.push(await undisturbed(revisionRun, experiment));
    while (wantsAnother(revisionRun, experiment, outcomes));
  }
  const breaches = outcomes.filter((outcome) => outcome.kind === "broken");
  const result = resultOf(experiment, revisionRun.revision, combineAttempts(outcomes));
  return {
    result: { ...result, party: breaches[0]?.party ?? result.party },
    failedIn: breaches.flatMap(({ answer }) => answer?.exchange ?? []),
    transient:
      outcomes.some(({ kind }) => kind === "held") &&
      breaches.length > 0 &&
      breaches.every(({ answer }) => answer && looksTransient(answer)),
  };
}

export async function sendTraffic(revisionRun: RevisionRun, traffic: RuleTraffic): Promise<void> {
  if (traffic.timed && revisionRun.run.options.quick) return;
  await attempt(revisionRun, traffic, (context) =>
    traffic.run(context).then(() => held("It is done.")),
  );
}

function wantsAnother(
  revisionRun: RevisionRun,
  experiment: Experiment,
  outcomes: Outcome[],
): boolean {
  const { repeat, signal } = revisionRun.run.options;
  const last = outcomes.at(-1);
  if (experiment.single || last?.kind === "skipped" || revisionRun.down || signal?.aborted)
    return false;
  if (repeat !== undefined) return outcomes.length < repeat;
  const breach = outcomes.find((outcome) => outcome.kind === "broken");
  // A silence has been confirmed already, by the requests that overtook it.
  if (!breach || breach.final || breach.answer?.overtaken || experiment.timed) return false;
  const level = citationFor(experiment, revisionRun.revision)?.level ?? "MAY";
  const grave = severity(level, experiment.atMost, breach.atMost) === "fail";
  const doubtful = breach.answer !== undefined && looksTransient(breach.answer);
  // Each crash costs a launch.
  const most = breach.answer?.failure?.kind === "exited" ? TO_CONFIRM - 1 : TO_CONFIRM;
  return (grave || doubtful) && outcomes.length < most;
}

/** What a session knew is lost when the server ends it, so a breach seen across that is none. */
async function undisturbed(revisionRun: RevisionRun, experiment: Experiment): Promise<Outcome> {
  for (let tries = 1; ; tries++) {
    const { ended } = revisionRun;
    const outcome = await attempt(revisionRun, experiment, (context) => experiment.run(context));
    // One that runs alone may itself be why the session ended, so its pass is in doubt too.
    const atStake = outcome.kind === "broken" || (outcome.kind === "held" && experiment.last);
    if (!atStake || revisionRun.ended === ended) return outcome;
    const { message, answer } = outcome;
    if (tries === TO_CONFIRM || experiment.single || experiment.timed) {
      const seen = outcome.kind === "broken" ? `${message} ` : "";
      return inconclusive(`${seen}The server ended a session during the trial.`, { answer });
    }
  }
}

async function attempt(
  revisionRun: RevisionRun,
  activity: Activity,
  run: (context: ExperimentContext) => Promise<Outcome>,
): Promise<Outcome> {
  const use = sessionFor(activity, revisionRun.session.era);
  const { options } = revisionRun.run;
  if (use === "shared" && revisionRun.session.wire.dead) await revisionRun.ensureSession();
  if (options.signal?.aborted) return inconclusive("The run was interrupted before it.");
  if (revisionRun.run.dialer.outbox.exhausted) return inconclusive(THROTTLED.cause);
  if (revisionRun.down && use !== "none")
    return inconclusive("The by-hand exchange does not work.");

  const { session } = revisionRun;
  const outcome = unlessInconclusive(
    await revisionRun.within(activity, run).catch(outcomeOfError),
    activity.seesRefusals,
  );
  if (outcome.kind === "skipped" || options.signal?.aborted) return outcome;
  const { answer } = outcome;
  const crashed = answer?.failure?.kind === "exited";
  if (crashed && use === "shared" && session.wire instanceof PipedWire) {
    outcome.stderr ??= session.wire.link.stderr.trim() || undefined;
  }
  if (use !== "shared") return outcome;
  if (session.closing) {
    const cutOff = answer && !answer.response && !answer.failure && answer.status === undefined;
    return cutOff ? inconclusive("We closed its session, which had stopped working.") : outcome;
  }
  // A crash that no trial accounts for must not end in a clean report.
  if (session.wire.dead && outcome.kind !== "broken" && session.latest) {
    revisionRun.run.problem ??= problemOf(session, session.latest);
  }
  if (outcome.kind !== "held" && answer && (answer.failure || outcome.kind === "inconclusive")) {
    await revisionRun.ensureSession();
  }
  return outcome;
}

function outcomeOfError(error: unknown): Outcome {
  if (error instanceof EndAttempt) return error.outcome;
  if (process.env.MCP_WITNESS_DEBUG) throw error;
  return inconclusive(`This experiment failed, which is a bug in mcp-witness: ${messageOf(error)}`);
}
