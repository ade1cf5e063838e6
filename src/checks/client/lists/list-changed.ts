/**
 * Whether a notification makes the client read a list again. A read that merely follows one proves
 * nothing, so notifications alternate with control windows in which we send none.
 */
import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { pending, seconds } from "../../../engine/probe/observation.ts";
import { broken, inconclusive, held, type Outcome } from "../../../engine/outcome.ts";
import type { ClientConnection } from "../../../engine/probe/connection.ts";
import type { ListKind } from "../../../server/kit/server.ts";
import type { Clause } from "../../../spec/clause.ts";
import { promptClauses } from "../../prompts/clauses.ts";
import { resourceClauses } from "../../resources/clauses.ts";
import { toolClauses } from "../../tools/clauses.ts";
import { Interrupted, ListReads } from "./list-reads.ts";
import { comparePolling } from "./polling.ts";

/** How long the client must have left the list alone before the first notification. */
const QUIET_MS = 700;
/** The same after a reaction, which may be more than one read. */
const SETTLE_MS = 350;
/** A read that comes this soon after a reaction may be its second half. */
const SECOND_READ_MS = 1200;
const HITS_NEEDED = 3;
const MOST_HITS = 6;
const MISSES_NEEDED = 2;
const JITTER_MS = 120;
const MOST_STARTS = 4;

export async function measureLists(connection: ClientConnection): Promise<void> {
  const readsOf = (kind: ListKind) => {
    const reads = new ListReads(connection, kind, LIST_CHANGED[kind]);
    reads.note(pending(`The client has not listed ${kind}, so none was re-read.`));
    return reads;
  };
  const [ofTools, ...ofOthers] = [readsOf("tools"), readsOf("prompts"), readsOf("resources")];
  // One list at a time, since a client may re-read all of them on any notification.
  let turn: Promise<unknown> = Promise.resolve();
  const inTurn = <T>(work: () => Promise<T>) => {
    const mine = turn.then(work);
    turn = mine.catch(() => {});
    return mine;
  };
  const { scenarioRun } = connection;
  const patience = scenarioRun.settings.scripted ? 2 * scenarioRun.settings.windowMs : undefined;
  const listed = (reads: ListReads) => reads.times.length > 0;
  for (const reads of [ofTools, ...ofOthers]) {
    void scenarioRun.watch
      .until(() => connection.over || listed(reads))
      .then(() => listed(reads) && reads.noteUnfinished());
  }

  // A host that is starting, or making its model's calls, reacts late and reads lists by itself.
  const hostIsIdle = async () => {
    while (scenarioRun.working) await connection.until(() => false, SETTLE_MS);
  };

  const tools = scenarioRun.inBackground(async () => {
    await hostIsIdle();
    if (await connection.until(() => listed(ofTools), patience)) await measure(ofTools, inTurn);
  });
  const others = scenarioRun.inBackground(async () => {
    await hostIsIdle();
    const waiting = new Set(ofOthers);
    const ready = () => [...waiting].filter(listed);
    await Promise.race([tools, connection.until(() => ready().length > 0, patience)]);
    if (listed(ofTools)) await tools;
    while (await connection.until(() => ready().length > 0, patience && 0)) {
      const lists = ready();
      lists.forEach((reads) => waiting.delete(reads));
      const heeded = await inTurn(() => screen(lists));
      await Promise.all(
        heeded.map((reads) => scenarioRun.inBackground(() => measure(reads, inTurn))),
      );
    }
  });
  await Promise.all([tools, scenarioRun.settings.scripted && others]);
}

/** Lists that draw no read even when announced together are settled at once. Returns the rest. */
async function screen(lists: ListReads[]): Promise<ListReads[]> {
  const heeded = await Promise.all(
    lists.map(async (reads) => {
      if (
        lists.length === 1 ||
        !reads.connection.path(reads.kind) ||
        !(await reads.quiet(QUIET_MS))
      )
        return [reads];
      try {
        for (let round = 0; round < MISSES_NEEDED; round++) if (await reads.trial()) return [reads];
      } catch (error) {
        if (error instanceof Interrupted) return [reads];
        throw error;
      }
      reads.note(ignored(reads));
      return [];
    }),
  );
  return heeded.flat();
}

async function measure(
  reads: ListReads,
  inTurn: <T>(work: () => Promise<T>) => Promise<T>,
): Promise<void> {
  const { connection, kind } = reads;
  const { windowMs, scripted } = connection.scenarioRun.settings;
  for (let start = 0; start < MOST_STARTS; start++) {
    reads.noteUnfinished();
    const left = Math.max(0, windowMs - (Date.now() - connection.startedAt));
    if (!(await connection.until(() => connection.path(kind), start === 0 ? left : windowMs))) {
      reads.note(unreachable(reads));
      if (scripted) return;
      await connection.until(() => connection.path(kind));
    }
    reads.noteUnfinished();
    try {
      const found = await inTurn(() => experiment(reads));
      if (found) return reads.note(found);
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
    }
  }
  const message = "The client's reads or streams were too irregular to tell what caused a read.";
  reads.note(inconclusive(message, reads.details()));
}

/** Undefined when a stray read spoilt it, so that it is worth another start. */
async function experiment(reads: ListReads): Promise<Outcome | undefined> {
  if (!(await reads.quiet(QUIET_MS))) return comparePolling(reads);
  const delays: number[] = [];
  let settleMs = SETTLE_MS;
  let longestControlMs = 0;
  let misses = 0;
  const staysSilent = async (delayMs: number) => {
    const wanted = outlasting(settleMs + delayMs);
    const controlMs = longestControlMs < wanted ? wanted + 2 * JITTER_MS : settleMs;
    const silent = (await reads.quiet(settleMs)) && (await reads.control(controlMs));
    if (silent) longestControlMs = Math.max(longestControlMs, controlMs);
    return silent;
  };
  // A hit straight after a long control window proves little, so one more may be needed.
  while (misses < MISSES_NEEDED && delays.length <= MOST_HITS) {
    const hit = await reads.trial();
    if (!hit) {
      misses++;
      continue;
    }
    if (misses > 0) return comparePolling(reads);
    delays.push(hit.delayMs);
    // A poller, even one that slows down, is never silent for much longer than its latest gap.
    if (longestControlMs >= outlasting(hit.gapMs) && consistent(delays)) {
      const rest =
        settleMs > SETTLE_MS ? "at times twice, and then stopped" : "and never in between";
      return held(
        `The client re-read ${reads.kind} after each of ${delays.length} notifications, ${rest}.`,
        { ...reads.details(), attempts: { made: delays.length, failed: 0 } },
      );
    }
    if (await staysSilent(hit.delayMs)) continue;
    // Gemini CLI reads once more when the names have not changed. Unlike a poller, it then stops.
    const gapMs = reads.last - (reads.times.at(-2) ?? 0);
    if (delays.length > 1 || gapMs > SECOND_READ_MS) return comparePolling(reads);
    settleMs = Math.max(SETTLE_MS, gapMs) + 3 * JITTER_MS;
    if (!(await staysSilent(hit.delayMs))) return comparePolling(reads);
  }
  return misses > 0 && delays.length <= 1 ? ignored(reads) : undefined;
}

const outlasting = (gapMs: number) => 2.5 * gapMs;

/** Reactions take much the same time. Where they do not, it takes more of them to rule out luck. */
function consistent(delays: readonly number[]): boolean {
  const latest = delays.slice(-HITS_NEEDED);
  const alike = Math.max(...latest) - Math.min(...latest) <= JITTER_MS;
  return delays.length >= (alike ? HITS_NEEDED : MOST_HITS);
}

function ignored(reads: ListReads): Outcome {
  const within = seconds(reads.connection.scenarioRun.settings.windowMs);
  return broken(
    `The client did not re-read ${reads.kind} within ${within} of either of ${MISSES_NEEDED} notifications.`,
    { ...reads.details(), attempts: { made: MISSES_NEEDED, failed: MISSES_NEEDED } },
  );
}

function unreachable(reads: ListReads): Outcome {
  const { connection, kind } = reads;
  if (connection.drops > 0)
    return pending("The client closed its stream too soon.", reads.details());
  if (!connection.session) {
    return broken(
      `The client listed ${kind} but did not subscribe to their changes with subscriptions/listen.`,
      reads.details(),
    );
  }
  const lacking = connection.session.initialized
    ? "opened no GET stream"
    : "never sent initialized";
  return inconclusive(`The client ${lacking}, so no notification could be sent.`, reads.details());
}

const listChanged = (id: string, kind: string, clause: Clause) =>
  clientExperiment({
    id,
    title: `A notification makes the client re-read its ${kind}`,
    headline: `A notification does not make the client re-read its ${kind}`,
    feature: `${kind}/list_changed`,
    clause,
    atMost: "advisory",
    ability: true,
    fix: `On notifications/${kind}/list_changed, send ${kind}/list. From 2026-07-28, subscribe to it with subscriptions/listen.`,
  });

export const toolsListChanged = listChanged(
  "client/tools-list-changed",
  "tools",
  toolClauses.changeAnnounced,
);

export const promptsListChanged = listChanged(
  "client/prompts-list-changed",
  "prompts",
  promptClauses.changeAnnounced,
);

export const resourcesListChanged = listChanged(
  "client/resources-list-changed",
  "resources",
  resourceClauses.changeAnnounced,
);

export const LIST_CHANGED = {
  tools: toolsListChanged,
  prompts: promptsListChanged,
  resources: resourcesListChanged,
};
