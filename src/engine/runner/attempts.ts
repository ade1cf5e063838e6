/** Runs one experiment as often as it takes to believe the result. */
import type { Exchange } from "../../capture/exchange.ts";
import { problemOf } from "../../client/problem.ts";
import { PipedWire } from "../../client/wires/piped.ts";
import { messageOf } from "../../errors.ts";
import { citationFor, resultOf, severity } from "../check.ts";
import type { Result } from "../../results/result.ts";
import {
  sessionFor,
  type Activity,
  type Experiment,
  type Lab,
  type RuleTraffic,
} from "../experiment.ts";
import { held, inconclusive, skipped, Stop, type Finding } from "../finding.ts";
import type { Bench } from "./bench.ts";
import { looksTransient, outcomeOf, vetted } from "./outcome.ts";

/** A failure is tried this often in all before we report it. */
const TO_CONFIRM = 3;

export interface Tried {
  result: Result;
  /** It failed only now and then, and in a way that any request of a flaky server might. */
  transient: boolean;
  /** The steps in which it failed. */
  failedIn?: Exchange[];
}

export async function tryExperiment(bench: Bench, experiment: Experiment): Promise<Tried> {
  const { options } = bench.run;
  const findings: Finding[] = [];
  const early = await bench.within(experiment, (lab) => experiment.unless?.(lab));
  if (early) findings.push(early);
  else if (experiment.timed && options.quick) {
    findings.push(skipped("It has to wait.", "leave out --quick"));
  } else {
    do findings.push(await undisturbed(bench, experiment));
    while (wantsAnother(bench, experiment, findings));
  }
  const breaches = findings.filter((finding) => finding.kind === "broken");
  const result = resultOf(experiment, bench.revision, outcomeOf(findings));
  return {
    result: { ...result, party: breaches[0]?.party ?? result.party },
    failedIn: breaches.flatMap(({ answer }) => answer?.exchange ?? []),
    transient:
      findings.some(({ kind }) => kind === "held") &&
      breaches.length > 0 &&
      breaches.every(({ answer }) => answer && looksTransient(answer)),
  };
}

export async function sendTraffic(bench: Bench, traffic: RuleTraffic): Promise<void> {
  if (traffic.timed && bench.run.options.quick) return;
  await attempt(bench, traffic, (lab) => traffic.run(lab).then(() => held("It is done.")));
}

function wantsAnother(bench: Bench, experiment: Experiment, findings: Finding[]): boolean {
  const { repeat, signal } = bench.run.options;
  const last = findings.at(-1);
  if (experiment.single || last?.kind === "skipped" || bench.down || signal?.aborted) return false;
  if (repeat !== undefined) return findings.length < repeat;
  const breach = findings.find((finding) => finding.kind === "broken");
  // A silence has been confirmed already, by the requests that overtook it.
  if (!breach || breach.final || breach.answer?.overtaken || experiment.timed) return false;
  const level = citationFor(experiment, bench.revision)?.level ?? "MAY";
  const grave = severity(level, experiment.atMost, breach.atMost) === "fail";
  const doubtful = breach.answer !== undefined && looksTransient(breach.answer);
  // Each crash costs a launch.
  const most = breach.answer?.failure?.kind === "exited" ? TO_CONFIRM - 1 : TO_CONFIRM;
  return (grave || doubtful) && findings.length < most;
}

/** What a session knew is lost when the server ends it, so a breach seen across that is none. */
async function undisturbed(bench: Bench, experiment: Experiment): Promise<Finding> {
  for (let tries = 1; ; tries++) {
    const { ended } = bench;
    const finding = await attempt(bench, experiment, (lab) => experiment.run(lab));
    // One that runs alone may itself be why the session ended, so its pass is in doubt too.
    const atStake = finding.kind === "broken" || (finding.kind === "held" && experiment.last);
    if (!atStake || bench.ended === ended) return finding;
    const { message, answer } = finding;
    if (tries === TO_CONFIRM || experiment.single || experiment.timed) {
      const seen = finding.kind === "broken" ? `${message} ` : "";
      return inconclusive(`${seen}The server ended a session during the trial.`, { answer });
    }
  }
}

async function attempt(
  bench: Bench,
  activity: Activity,
  run: (lab: Lab) => Promise<Finding>,
): Promise<Finding> {
  const use = sessionFor(activity, bench.session.era);
  const { options } = bench.run;
  if (use === "shared" && bench.session.wire.dead) await bench.mend();
  if (options.signal?.aborted) return inconclusive("The run was interrupted before it.");
  if (bench.down && use !== "none") return inconclusive("The by-hand exchange does not work.");

  const { session } = bench;
  const finding = vetted(await bench.within(activity, run).catch(findingOf), activity.seesRefusals);
  if (finding.kind === "skipped" || options.signal?.aborted) return finding;
  const { answer } = finding;
  const crashed = answer?.failure?.kind === "exited";
  if (crashed && use === "shared" && session.wire instanceof PipedWire) {
    finding.stderr ??= session.wire.link.stderr.trim() || undefined;
  }
  if (use !== "shared") return finding;
  if (session.closing) {
    const cutOff = answer && !answer.response && !answer.failure && answer.status === undefined;
    return cutOff ? inconclusive("We closed its session, which had stopped working.") : finding;
  }
  // A crash that no trial accounts for must not end in a clean report.
  if (session.wire.dead && finding.kind !== "broken" && session.latest) {
    bench.run.problem ??= problemOf(session, session.latest);
  }
  if (finding.kind !== "held" && answer && (answer.failure || finding.kind === "inconclusive")) {
    await bench.mend();
  }
  return finding;
}

function findingOf(error: unknown): Finding {
  if (error instanceof Stop) return error.finding;
  if (process.env.MCP_WITNESS_DEBUG) throw error;
  return inconclusive(`This experiment failed, which is a bug in mcp-witness: ${messageOf(error)}`);
}
