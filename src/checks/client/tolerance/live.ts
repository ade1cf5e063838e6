/**
 * Tries differences on a connection that we cannot restart. Each is switched on for one challenge,
 * which the client can only meet by reading what we sent.
 */
import type { Check } from "../../../engine/check.ts";
import { broken, held } from "../../../engine/outcome.ts";
import type { Tolerance } from "./experiment.ts";
import type { ScenarioRun } from "../../../engine/probe/scenario-run.ts";
import type { ClientConnection } from "../../../engine/probe/connection.ts";
import type { Layer } from "../../../server/kit/layer.ts";
import { pinged, stringIds } from "../lifecycle/ping.ts";
import { toolsListChanged } from "../lists/list-changed.ts";
import { readsJsonAnswers, readsSseAnswers, TOLERANCES as OF_ANSWERS } from "./answers.ts";
import { readsUnnamedEvents } from "./events.ts";
import { STREAMED } from "../controls.ts";

const TOLERANCES = [...OF_ANSWERS, readsUnnamedEvents];

const SETTLE_MS = 250;
const active = new WeakMap<ScenarioRun, Tolerance>();

/** The differences' layers, each inert until its turn. */
export function switchable(scenarioRun: ScenarioRun): Layer[] {
  return TOLERANCES.filter(({ live }) => live).flatMap((difference) =>
    difference.layers.map((layer): Layer => {
      const on = () => active.get(scenarioRun) === difference;
      return {
        http: (request, next) => (on() && layer.http ? layer.http(request, next) : next(request)),
        outgoing: (message, context) => (on() ? layer.outgoing?.(message, context) : undefined),
      };
    }),
  );
}

/** A client that asks for the second page has read the first. */
async function relisted(connection: ClientConnection): Promise<boolean> {
  const { windowMs } = connection.scenarioRun.settings;
  const { laterPages, reads } = connection;
  const before = reads.tools.length;
  connection.announce("tools");
  return connection.until(
    () => reads.tools.length > before && connection.laterPages > laterPages,
    windowMs,
  );
}

export async function tryTolerances(connection: ClientConnection): Promise<void> {
  const { scenarioRun } = connection;
  const shown = (check: Check) => connection.outcomes.get(check)?.kind === "held";
  const relists = shown(toolsListChanged) && connection.laterPages > 0;
  if (connection.transport === "http" && (connection.session || connection.laterPages > 0)) {
    connection.note(readsJsonAnswers, held("The client went on from an answer that came as JSON."));
  }
  for (const check of TOLERANCES) {
    const { live, what, transports } = check;
    if (!live || (transports && connection.transport !== "http")) continue;
    const byPing = live === "any message" && shown(stringIds);
    if (!relists && !byPing) continue;
    if (check.control === STREAMED && !shown(readsSseAnswers)) continue;
    const challenge = () => (relists ? relisted(connection) : pinged(connection, check.id));
    const measures = { path: relists ? "re-read of the tools" : "ping" };
    // The second page of an earlier read must not pass for that of this one.
    await connection.until(() => false, SETTLE_MS);
    if (active.has(scenarioRun)) continue;
    const met = await withDifference(scenarioRun, check, challenge);
    const evidence = connection.evidence(relists ? /^tools\/list$/ : /^ping$/);
    if (met) connection.note(check, held(`The client went on despite ${what}.`, { measures }));
    else if (met === false && (await challenge())) {
      const message = `The client stalled on ${what}, and went on without.`;
      connection.note(check, broken(message, { measures, evidence, atMost: "warn" }));
    }
  }
}

async function withDifference<T>(
  scenarioRun: ScenarioRun,
  difference: Tolerance,
  work: () => Promise<T>,
) {
  const { definition } = scenarioRun.server;
  const usual = { ...definition.http };
  active.set(scenarioRun, difference);
  for (const layer of difference.layers) layer.setup?.(definition);
  try {
    return await work();
  } finally {
    active.delete(scenarioRun);
    definition.http = usual;
  }
}
