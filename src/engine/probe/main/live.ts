/**
 * Tries variations on a connection that we cannot restart. Each is switched on for one challenge,
 * which the client can only meet by reading what we sent.
 */
import type { Layer } from "../../../server/kit/layer.ts";
import { CLIENT } from "../checks.ts";
import { no, yes } from "../reading.ts";
import { VARIATIONS, type Variation } from "../scenarios/variations.ts";
import type { Stage } from "../stage.ts";
import type { Visit } from "../visit.ts";
import { pinged } from "./pings.ts";

const SETTLE_MS = 250;
const active = new WeakMap<Stage, Variation>();

/** The variations' layers, each inert until its turn. */
export function switchable(stage: Stage): Layer[] {
  return VARIATIONS.filter(({ live }) => live).flatMap((variation) =>
    variation.layers.map((layer): Layer => {
      const on = () => active.get(stage) === variation;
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

export async function tryVariations(visit: Visit): Promise<void> {
  const { stage } = visit;
  const shown = (check: typeof CLIENT.ping) => visit.readings.get(check)?.observed === "yes";
  const relists = shown(CLIENT.tools) && visit.laterPages > 0;
  if (visit.transport === "http" && (visit.session || visit.laterPages > 0)) {
    visit.note(CLIENT.jsonAnswers, yes("The client went on from an answer that came as JSON."));
  }
  for (const variation of VARIATIONS) {
    const { live, check, what, httpOnly } = variation;
    if (!live || (httpOnly && visit.transport !== "http")) continue;
    const byPing = live === "any message" && shown(CLIENT.stringIds);
    if (!relists && !byPing) continue;
    if (check === CLIENT.comments && !shown(CLIENT.sseAnswers)) continue;
    const challenge = () => (relists ? relisted(visit) : pinged(visit, check.id));
    const measures = { path: relists ? "re-read of the tools" : "ping" };
    // The second page of an earlier read must not pass for that of this one.
    await visit.until(() => false, SETTLE_MS);
    if (active.has(stage)) continue;
    const met = await withVariation(stage, variation, challenge);
    const evidence = visit.evidence(relists ? /^tools\/list$/ : /^ping$/);
    if (met) visit.note(check, yes(`The client went on despite ${what}.`, { measures }));
    else if (met === false && (await challenge())) {
      const message = `The client stalled on ${what}, and went on without.`;
      visit.note(check, no(message, { measures, evidence, atMost: "warn" }));
    }
  }
}

async function withVariation<T>(stage: Stage, variation: Variation, work: () => Promise<T>) {
  const { definition } = stage.server;
  const usual = { ...definition.http };
  active.set(stage, variation);
  for (const layer of variation.layers) layer.setup?.(definition);
  try {
    return await work();
  } finally {
    active.delete(stage);
    definition.http = usual;
  }
}
