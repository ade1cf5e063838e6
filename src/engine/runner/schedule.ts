/** Decides what runs when: as much at once as a server can be asked to bear. */
import { isNegotiated, OURSELVES } from "../../spec/extensions.ts";
import { appliesTo, clauseIn } from "../check.ts";
import { isExperiment, sessionFor, type Activity } from "../experiment.ts";
import type { RevisionRun } from "./revision-run.ts";

/** Experiments under way at once in one revision, not counting those that mostly wait. */
const AT_ONCE = 4;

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
    const waiting = rest.filter(({ timed }) => timed).map(each);
    const quick = rest.filter(({ timed }) => !timed);
    await Promise.all([...waiting, pool(quick, AT_ONCE, each)]);
    return () => inTurn(last).then(() => revisionRun.finish());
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

async function pool<T>(items: readonly T[], size: number, work: (item: T) => Promise<void>) {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: size }, worker));
}
