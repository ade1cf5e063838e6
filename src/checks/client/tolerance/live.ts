/**
 * Tries differences on a connection that we cannot restart. Each is switched on for one challenge,
 * which the client can only meet by reading what we sent.
 */
import type { Check } from "../../../engine/check.ts";
import { no, yes } from "../../../engine/probe/reading.ts";
import type { Tolerance } from "./experiment.ts";
import type { Stage } from "../../../engine/probe/stage.ts";
import type { Visit } from "../../../engine/probe/visit.ts";
import type { Layer } from "../../../server/kit/layer.ts";
import { pinged, stringIds } from "../lifecycle/ping.ts";
import { toolsListChanged } from "../lists/list-changed.ts";
import { readsJsonAnswers, readsSseAnswers, skipsComments, TOLERANCES } from "./answers.ts";

const SETTLE_MS = 250;
const active = new WeakMap<Stage, Tolerance>();

/** The differences' layers, each inert until its turn. */
export function switchable(stage: Stage): Layer[] {
  return TOLERANCES.filter(({ live }) => live).flatMap((difference) =>
    difference.layers.map((layer): Layer => {
      const on = () => active.get(stage) === difference;
      return {
        http: (request, next) => (on() && layer.http ? layer.http(request, next) : next(request)),
        outgoing: (message, context) => (on() ? layer.outgoing?.(message, context) : undefined),
      };
    }),
  );
}

/** A client that asks for the second page has read the first. */
async function relisted(visit: Visit): Promise<boolean> {
  const { windowMs } = visit.stage.setting;
  const { laterPages, reads } = visit;
  const before = reads.tools.length;
  visit.announce("tools");
  return visit.until(() => reads.tools.length > before && visit.laterPages > laterPages, windowMs);
}

export async function tryTolerances(visit: Visit): Promise<void> {
  const { stage } = visit;
  const shown = (check: Check) => visit.readings.get(check)?.observed === "yes";
  const relists = shown(toolsListChanged) && visit.laterPages > 0;
  if (visit.transport === "http" && (visit.session || visit.laterPages > 0)) {
    visit.note(readsJsonAnswers, yes("The client went on from an answer that came as JSON."));
  }
  for (const check of TOLERANCES) {
    const { live, what, transports } = check;
    if (!live || (transports && visit.transport !== "http")) continue;
    const byPing = live === "any message" && shown(stringIds);
    if (!relists && !byPing) continue;
    if (check === skipsComments && !shown(readsSseAnswers)) continue;
    const challenge = () => (relists ? relisted(visit) : pinged(visit, check.id));
    const measures = { path: relists ? "re-read of the tools" : "ping" };
    // The second page of an earlier read must not pass for that of this one.
    await visit.until(() => false, SETTLE_MS);
    if (active.has(stage)) continue;
    const met = await withDifference(stage, check, challenge);
    const evidence = visit.evidence(relists ? /^tools\/list$/ : /^ping$/);
    if (met) visit.note(check, yes(`The client went on despite ${what}.`, { measures }));
    else if (met === false && (await challenge())) {
      const message = `The client stalled on ${what}, and went on without.`;
      visit.note(check, no(message, { measures, evidence, atMost: "warn" }));
    }
  }
}

async function withDifference<T>(stage: Stage, difference: Tolerance, work: () => Promise<T>) {
  const { definition } = stage.server;
  const usual = { ...definition.http };
  active.set(stage, difference);
  for (const layer of difference.layers) layer.setup?.(definition);
  try {
    return await work();
  } finally {
    active.delete(stage);
    definition.http = usual;
  }
}
