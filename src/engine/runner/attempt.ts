/** One attempt at an experiment, or at a rule's traffic. */
import { problemOf, THROTTLED } from "../../client/problem.ts";
import { PipedWire } from "../../client/wires/piped.ts";
import { messageOf } from "../../errors.ts";
import { sessionFor, type Activity, type ExperimentContext } from "../experiment.ts";
import { inconclusive, EndAttempt, type Outcome } from "../outcome.ts";
import { unlessInconclusive } from "./combine-attempts.ts";
import { lossIn, tracking, type LostAnswer, type Sent } from "./losses.ts";
import type { RevisionRun } from "./revision-run.ts";

export interface Attempt {
  outcome: Outcome;
  /** No other experiment ran beside it. */
  alone: boolean;
  loss?: LostAnswer;
}

export const isBroken = ({ outcome }: Attempt) => outcome.kind === "broken";

export type Work = (context: ExperimentContext) => Promise<Outcome>;

/** `exclusive` makes it wait until nothing else is in flight, and makes the others wait for it. */
export async function attempt(
  revisionRun: RevisionRun,
  activity: Activity,
  work: Work,
  exclusive: boolean,
): Promise<Attempt> {
  const sent: Sent[] = [];
  const tracked: Work = (context) => tracking(sent, () => work(context));
  const run = () => outcomeOf(revisionRun, activity, tracked);
  const ownProcess =
    revisionRun.session.transport === "stdio" &&
    sessionFor(activity, revisionRun.session.era) !== "shared";
  // One that waits on the clock would hold up all the others, and sends next to nothing meanwhile.
  const { value: outcome, alone } =
    ownProcess || activity.timed
      ? { value: await run(), alone: ownProcess || activity.last === true }
      : await revisionRun.turns.take(exclusive, run);
  return { outcome, alone, loss: lossIn(sent, outcome.answer) };
}

async function outcomeOf(
  revisionRun: RevisionRun,
  activity: Activity,
  run: Work,
): Promise<Outcome> {
  const use = sessionFor(activity, revisionRun.session.era);
  const { options } = revisionRun.run;
  if (use === "shared" && revisionRun.session.wire.dead) await revisionRun.ensureSession();
  if (revisionRun.run.dialer.outbox.exhausted) return inconclusive(THROTTLED.cause);
  if (options.signal?.aborted) return inconclusive("The run was interrupted before it.");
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
  const ended = session.wire.dead && session.transport === "stdio";
  if (ended && outcome.kind !== "broken" && session.latest) {
    revisionRun.run.crash ??= problemOf(session, session.latest);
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
