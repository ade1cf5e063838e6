/**
 * A client that reads a list by itself may listen as well. Each window starts at one of its reads,
 * so that windows with a notification and windows without hold the same share of its own rhythm.
 */
import { seconds } from "../../../engine/probe/observation.ts";
import { broken, inconclusive, held, type Outcome } from "../../../engine/outcome.ts";
import { median, type ListReads } from "./list-reads.ts";

const PAIRS = 4;
/** So many notifications without an added read show that the client does not listen. */
const PAIRS_TO_DENY = 2;
/** Long enough for a reaction that is put off by the usual 300 ms. */
const SHORTEST_WINDOW_MS = 450;
const FASTEST_PERIOD_MS = 80;
/** How far a gap may stray from the period, as a share of it, in a steady rhythm. */
const STEADY = 0.35;

const gapsOf = (times: readonly number[]) => times.slice(1).map((t, at) => t - (times[at] ?? t));

/** Undefined when the reads stop, and so were no polling after all. */
export async function comparePolling(reads: ListReads): Promise<Outcome | undefined> {
  const { kind } = reads;
  const patience = 1.5 * Math.max(...gapsOf(reads.times.slice(-3)), 0) + 500;
  const from = reads.times.length - 1;
  do {
    if (!(await reads.next(patience))) return undefined;
  } while (reads.last - (reads.times[from] ?? 0) < SHORTEST_WINDOW_MS);
  const period = median(gapsOf(reads.times.slice(from)));
  const details = () => reads.details({ pollMs: Math.round(period) });
  if (period < FASTEST_PERIOD_MS) {
    return inconclusive(
      `The client reads ${kind} too fast for a reaction to stand out.`,
      details(),
    );
  }

  // A window ends halfway between two polls, so that jitter moves none across its edge.
  const windowMs = (Math.max(0, Math.ceil(SHORTEST_WINDOW_MS / period - 0.5)) + 0.5) * period;
  const own = Math.floor(windowMs / period);
  const trials: number[] = [];
  const controls: number[] = [];
  const steady = () =>
    gapsOf(reads.times.slice(from)).every((gap) => Math.abs(gap - period) <= STEADY * period);
  while (trials.length < PAIRS) {
    trials.push(await reads.count(windowMs, true));
    if (!(await reads.next(2 * period + 500))) return undefined;
    if (trials.length >= PAIRS_TO_DENY && Math.max(...trials) <= own && steady()) {
      return broken(
        `The client polls ${kind} every ${seconds(period)}, and notifications add no read.`,
        { ...details(), attempts: { made: trials.length, failed: trials.length } },
      );
    }
    controls.push(await reads.count(windowMs, false));
    if (!(await reads.next(2 * period + 500))) return undefined;
  }
  if (Math.min(...trials) > Math.max(own, ...controls)) {
    return held(`The client polls ${kind}, and each of ${PAIRS} notifications added a read.`, {
      ...details(),
      attempts: { made: PAIRS, failed: 0 },
    });
  }
  return inconclusive(
    `The client reads ${kind} unprompted, too unevenly to tell whether a notification adds a read.`,
    { ...details(), attempts: { made: PAIRS, failed: 0 } },
  );
}
