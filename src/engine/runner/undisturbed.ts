/** Repeats an attempt that a lost answer or an ended session has disturbed. */
import type { Activity } from "../experiment.ts";
import { inconclusive } from "../outcome.ts";
import { attempt, isBroken, type Attempt, type Work } from "./attempt.ts";
import type { RevisionRun } from "./revision-run.ts";

/** How many attempts in a row must lose an answer before we take that for the server's doing. */
const IN_A_ROW = {
  // Each slow one costs a whole timeout.
  broken: { cut: 4, slow: 3 },
  other: { cut: 3, slow: 2 },
};
const SILENCES_ON_STDIO = 2;
/** For an attempt that meets the end of a session, or a 429. */
const MOST_TRIES = 3;

const LOSSES = {
  cut: "A connection was reset or cut meanwhile, which may be the network's doing.",
  slow: "An answer did not come in time, which may be the network's doing.",
};

/** One attempt that lost nothing, or several in a row that lost an answer and found the same. */
export async function undisturbed(
  revisionRun: RevisionRun,
  activity: Activity,
  work: Work,
  confirming = false,
): Promise<Attempt[]> {
  const { signal } = revisionRun.run.options;
  const single = "single" in activity && activity.single === true;
  const onStdio = revisionRun.session.transport === "stdio";
  const lossy: Attempt[] = [];
  for (;;) {
    const exclusive = confirming || lossy.some(isBroken);
    const made = await inWholeSession(revisionRun, activity, work, exclusive);
    const { outcome, loss } = made;
    // A server that has gone down has shown that the loss was its own.
    if (revisionRun.down || signal?.aborted) return [...lossy.filter(isBroken), made];
    // A burst and a search for a failure lose answers on purpose, and weigh that themselves.
    if (!loss || (single && activity.last)) return [made];
    const usedUp = outcome.kind === "broken" && outcome.final && !revisionRun.parallelSessions;
    if (usedUp && onStdio) return [made];
    if (usedUp || (single && activity.session === "none")) return [inDoubt(made, LOSSES[loss])];

    lossy.push(made);
    const needed = onStdio
      ? SILENCES_ON_STDIO
      : IN_A_ROW[isBroken(made) ? "broken" : "other"][loss];
    if (lossy.length < needed) continue;
    if (lossy.every(isBroken)) return lossy;
    return [lossy.some(isBroken) ? inDoubt(made, LOSSES[loss]) : made];
  }
}

/** What a session knew is lost when the server ends it, so a breach seen across that is none. */
async function inWholeSession(
  revisionRun: RevisionRun,
  activity: Activity,
  work: Work,
  exclusive: boolean,
): Promise<Attempt> {
  for (let tries = 1; ; tries++) {
    const { down } = revisionRun;
    let { ended } = revisionRun;
    // Our other experiments may be what makes a server run out of sessions.
    const crowded = ended > (tries > 1 ? 0 : MOST_TRIES);
    // A session that ends while the attempt waits for its turn does not disturb it.
    const inTurn: Work = (context) => {
      ended = revisionRun.ended;
      return work(context);
    };
    const made = await attempt(revisionRun, activity, inTurn, exclusive || crowded);
    if (!down && isBroken(made) && made.outcome.answer?.status === 404) {
      await revisionRun.ensureSession();
      if (revisionRun.down) return inDoubt(made, "By then the plainest request failed too.");
    }
    // A request that an experiment does not wait for is not sent again after a 429.
    const throttled = made.outcome.kind === "inconclusive" && made.outcome.answer?.status === 429;
    const mayRepeat = !activity.seesRefusals && !revisionRun.run.dialer.outbox.exhausted;
    if (throttled && mayRepeat && tries < MOST_TRIES) continue;
    // One that runs alone may itself be why the session ended, so its pass is in doubt too.
    const atStake = isBroken(made) || (made.outcome.kind === "held" && activity.last);
    if (!atStake || !("id" in activity) || revisionRun.ended === ended) return made;
    if (tries === MOST_TRIES || activity.single || activity.timed) {
      return inDoubt(made, "The server ended a session during the trial.");
    }
  }
}

function inDoubt(made: Attempt, why: string): Attempt {
  const { kind, message, answer } = made.outcome;
  if (kind === "skipped" || kind === "inconclusive") return made;
  return {
    ...made,
    outcome: inconclusive(kind === "broken" ? `${message} ${why}` : why, { answer }),
  };
}
