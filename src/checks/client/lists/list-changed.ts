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
const HITS_NEEDED = 3;
const MOST_HITS = 6;
const MISSES_NEEDED = 2;
const JITTER_MS = 120;
const MOST_STARTS = 4;
const UNFINISHED = "The measurement was not finished.";

export async function measureLists(connection: ClientConnection): Promise<void> {
  for (const kind of ["tools", "prompts", "resources"] as const) {
    connection.note(
      LIST_CHANGED[kind],
      pending(`The client has not listed ${kind}, so none was re-read.`),
    );
  }
  // One list at a time, since a client may re-read all of them on any notification.
  let turn: Promise<unknown> = Promise.resolve();
  const inTurn = <T>(work: () => Promise<T>) => {
    const mine = turn.then(work);
    turn = mine.catch(() => {});
    return mine;
  };
  const { scenarioRun } = connection;
  const patience = scenarioRun.settings.scripted ? 2 * scenarioRun.settings.windowMs : undefined;
  const listed = (kind: ListKind) => connection.reads[kind].length > 0;

  const tools = scenarioRun.inBackground(async () => {
    if (await connection.until(() => listed("tools"), patience))
      await measure(connection, "tools", inTurn);
  });
  const others = scenarioRun.inBackground(async () => {
    const waiting = new Set<ListKind>(["prompts", "resources"]);
    const ready = () => [...waiting].filter(listed);
    await Promise.race([tools, connection.until(() => ready().length > 0, patience)]);
    if (listed("tools")) await tools;
    while (await connection.until(() => ready().length > 0, patience && 0)) {
      const kinds = ready();
      kinds.forEach((kind) => waiting.delete(kind));
      const heeded = await inTurn(() => screen(connection, kinds));
      await Promise.all(
        heeded.map((kind) => scenarioRun.inBackground(() => measure(connection, kind, inTurn))),
      );
    }
  });
  await Promise.all([tools, scenarioRun.settings.scripted && others]);
}

/** Lists that draw no read even when announced together are settled at once. Returns the rest. */
async function screen(connection: ClientConnection, kinds: ListKind[]): Promise<ListKind[]> {
  const heeded = await Promise.all(
    kinds.map(async (kind) => {
      const reads = new ListReads(connection, kind);
      if (kinds.length === 1 || !connection.path(kind) || !(await reads.quiet(QUIET_MS)))
        return [kind];
      try {
        for (let round = 0; round < MISSES_NEEDED; round++) if (await reads.trial()) return [kind];
      } catch (error) {
        if (error instanceof Interrupted) return [kind];
        throw error;
      }
      connection.note(LIST_CHANGED[kind], ignored(reads));
      return [];
    }),
  );
  return heeded.flat();
}

async function measure(
  connection: ClientConnection,
  kind: ListKind,
  inTurn: <T>(work: () => Promise<T>) => Promise<T>,
): Promise<void> {
  const { windowMs, scripted } = connection.scenarioRun.settings;
  const note = (outcome: Outcome) => connection.note(LIST_CHANGED[kind], outcome);
  for (let start = 0; start < MOST_STARTS; start++) {
    const reads = new ListReads(connection, kind);
    note(pending(UNFINISHED, reads.details()));
    const left = Math.max(0, windowMs - (Date.now() - connection.startedAt));
    if (!(await connection.until(() => connection.path(kind), start === 0 ? left : windowMs))) {
      note(unreachable(reads));
      if (scripted) return;
      await connection.until(() => connection.path(kind));
      note(pending(UNFINISHED, reads.details()));
    }
    try {
      const found = await inTurn(() => experiment(reads));
      if (found) return note(found);
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
    }
  }
  note(
    inconclusive("The client's reads or streams were too irregular to tell what caused a read."),
  );
}

/** Undefined when a stray read spoilt it, so that it is worth another start. */
async function experiment(reads: ListReads): Promise<Outcome | undefined> {
  // After the screening, the latest read is a reaction, and needs only to settle.
  const quietMs = reads.times.length > 1 && reads.kind !== "tools" ? SETTLE_MS : QUIET_MS;
  if (!(await reads.quiet(quietMs))) return comparePolling(reads, LIST_CHANGED[reads.kind]);
  const delays: number[] = [];
  let longestControlMs = 0;
  let misses = 0;
  while (misses < MISSES_NEEDED && delays.length < MOST_HITS) {
    const hit = await reads.trial();
    reads.connection.note(LIST_CHANGED[reads.kind], pending(UNFINISHED, reads.details()));
    if (!hit) {
      misses++;
      continue;
    }
    if (misses > 0) return comparePolling(reads, LIST_CHANGED[reads.kind]);
    delays.push(hit.delayMs);
    // A poller, even one that slows down, is never silent for much longer than its latest gap.
    if (longestControlMs >= outlasting(hit.gapMs) && consistent(delays)) {
      return held(
        `The client re-read ${reads.kind} after each of ${delays.length} notifications, and never in between.`,
        { ...reads.details(), attempts: { made: delays.length, failed: 0 } },
      );
    }
    const wanted = outlasting(SETTLE_MS + hit.delayMs);
    const controlMs = longestControlMs < wanted ? wanted + 2 * JITTER_MS : SETTLE_MS;
    const silent = (await reads.quiet(SETTLE_MS)) && (await reads.control(controlMs));
    if (!silent) return comparePolling(reads, LIST_CHANGED[reads.kind]);
    longestControlMs = Math.max(longestControlMs, controlMs);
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
