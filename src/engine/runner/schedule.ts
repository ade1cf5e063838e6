/** Decides what runs when: as much at once as a server can be asked to bear. */
import { isNegotiated, OURSELVES } from "../../spec/extensions.ts";
import { appliesTo, citationFor, clauseIn, severity, type Check } from "../check.ts";
import type { Rule } from "../rule.ts";
import type { Revision } from "../../spec/revisions.ts";
import { isExperiment, sessionFor, type Activity } from "../experiment.ts";
import type { RevisionRun } from "./revision-run.ts";

/**
 * Experiments under way at once in one revision, not counting those that mostly wait. Some wait for
 * others, so it takes this many to keep the outbox's eight requests in flight. Where a pace is kept,
 * more would only put off the first results.
 */
const AT_ONCE = { free: 14, paced: 2 };
/** With a round trip this long, running the last experiments during a pause is worth its risk. */
const DISTANT_MS = 40;

const FAIL_FIRST = ["fail", "warn", "advisory"];

type Perform = (revisionRun: RevisionRun, activity: Activity) => Promise<void>;

export function suits(activity: Activity, { revision, session }: RevisionRun): boolean {
  const { transport } = session;
  if (isExperiment(activity)) {
    const declared = { client: OURSELVES, server: session.capabilities } as const;
    return (
      appliesTo(activity, revision, transport) &&
      isNegotiated(clauseIn(activity, revision), revision, declared)
    );
  }
  return (
    (activity.transports?.includes(transport) ?? true) &&
    (activity.revisions?.includes(revision) ?? true)
  );
}

/** First what can fail a MUST, so that a run that is cut short has told the most. */
export function gravestFirst(
  activities: readonly Activity[],
  rules: readonly Rule[],
  revision: Revision,
): Activity[] {
  const rankOf = (check: Check) => {
    const level = appliesTo(check, revision) ? citationFor(check, revision)?.level : undefined;
    return FAIL_FIRST.indexOf(severity(level ?? "MAY", check.atMost));
  };
  const rank = (activity: Activity) => {
    // These keep their order, which goes from the harmless to what may bring a server down.
    if (activity.last) return FAIL_FIRST.length;
    const judging = rules.filter(({ traffic }) => traffic === activity);
    const checks = isExperiment(activity) ? [activity] : judging;
    return Math.min(FAIL_FIRST.length, ...checks.map(rankOf));
  };
  const ranks = new Map(activities.map((activity) => [activity, rank(activity)]));
  return activities.toSorted((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
}

/**
 * Runs the activities, up to those that may upset a server that other revisions still need.
 * The function that it returns runs those.
 */
export async function schedule(
  revisionRun: RevisionRun,
  activities: readonly Activity[],
  perform: Perform,
): Promise<() => Promise<void>> {
  const each = (activity: Activity) => perform(revisionRun, activity);
  const inTurn = (some: readonly Activity[]) => pool(some, 1, each);
  const last = activities.filter((activity) => activity.last);
  const rest = activities.filter((activity) => !activity.last);
  await revisionRun.testParallelSessions();

  if (revisionRun.parallelSessions) {
    const distant = roundTripOf(revisionRun) >= DISTANT_MS;
    const idling = rest.filter(({ idles }) => idles).map(each);
    const waiting = rest.filter(({ timed, idles }) => timed && !idles).map(each);
    // Among other requests, the plainest one could miss a failure that comes at intervals.
    const first = revisionRun.run.options.repeat ? rest.filter(measuresFlakiness) : [];
    await inTurn(first);
    const quick = rest.filter((activity) => !activity.timed && !first.includes(activity));
    const size = revisionRun.run.options.rate ? AT_ONCE.paced : AT_ONCE.free;
    // A last experiment that brings the server down leaves an idling one inconclusive.
    await Promise.all([...(distant ? [] : idling), ...waiting, pool(quick, size, each)]);
    return () => Promise.all([inTurn(last), ...idling]).then(() => revisionRun.finish());
  }

  const isOwn = (activity: Activity) => sessionFor(activity, revisionRun.session.era) === "own";
  const shared = [...rest, ...last].filter((activity) => !isOwn(activity));
  const own = activities.filter(isOwn).sort((a, b) => Number(!a.timed) - Number(!b.timed));
  const sharing = () => inTurn(shared).then(() => revisionRun.finish());
  if (revisionRun.session.transport !== "stdio") return () => sharing().then(() => inTurn(own));
  // Each of these has a process to itself, and the launcher says how many may run.
  await Promise.all([...own.map(each), sharing()]);
  return () => Promise.resolve();
}

const measuresFlakiness = (activity: Activity): boolean =>
  isExperiment(activity) && activity.measures === "flakiness";

function roundTripOf({ contact: { session, first } }: RevisionRun): number {
  const answers = [session.greeting, session.initialized, first];
  return Math.min(...answers.flatMap((answer) => answer?.tookMs ?? []));
}

async function pool<T>(items: readonly T[], size: number, work: (item: T) => Promise<void>) {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: size }, worker));
}
