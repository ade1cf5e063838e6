import { clientExperiment } from "../../engine/probe/client-experiment.ts";
import { AT_REST_MS } from "../../engine/probe/loops.ts";
import { pending, seconds } from "../../engine/probe/observation.ts";
import { broken, held, type Outcome } from "../../engine/outcome.ts";
import { MAIN, type Scenario } from "../../engine/probe/scenario.ts";
import type { ScenarioRun } from "../../engine/probe/scenario-run.ts";
import { brief } from "../../wire/json.ts";
import { rfcClauses } from "../http/rfc-clauses.ts";
import { hasListedTools } from "./controls.ts";
import { measureInput } from "./input/serves.ts";
import { measurePings } from "./lifecycle/ping.ts";
import { measureLists } from "./lists/list-changed.ts";
import { noteFarewell } from "./sessions/delete.ts";
import { switchable, tryTolerances } from "./tolerance/live.ts";
import { experimentTools, noteUncalled } from "./tools/calls.ts";

export function loopOutcome(scenarioRun: ScenarioRun): Outcome {
  const { found } = scenarioRun.loops;
  if (found) {
    const { method, name, times, ms } = found;
    const what = name === undefined ? brief(method) : `${brief(method)} of ${brief(name)}`;
    return broken(
      `The client is looping: it sent the same ${what} ${times} times in ${seconds(ms)}.`,
      {
        evidence: scenarioRun.evidence(/./, ({ message }) => message.value.method === method),
        measures: { repeats: times, withinMs: Math.round(ms) },
      },
    );
  }
  const rested = scenarioRun.ending === "left" || scenarioRun.ending === "done";
  return rested || (scenarioRun.ending === "stopped" && scenarioRun.restedAtEndMs >= AT_REST_MS)
    ? held("The client came to rest, and repeated no request without end.")
    : pending("The client had not come to rest.");
}

export const main: Scenario = {
  name: MAIN,
  summary:
    "An ordinary server that announces changes, asks questions and offers the probe's tools.",
  judgedToTheEnd: true,
  layers: (scenarioRun) => [
    ...switchable(scenarioRun),
    {
      setup(definition) {
        definition.tools.splice(1, 0, ...experimentTools(scenarioRun));
        // A client that reads only the first page still gets every tool that matters.
        definition.pageSize = definition.tools.length - 1;
      },
    },
  ],
  async onConnection(connection) {
    const { scenarioRun } = connection;
    noteUncalled(connection);
    void noteFarewell(connection);
    void scenarioRun.inBackground(() => measureInput(connection));
    void scenarioRun.inBackground(() => measurePings(connection));
    await measureLists(connection);
    if (!scenarioRun.settings.scripted) await tryTolerances(connection);
  },
  read: (scenarioRun) =>
    scenarioRun.connections.some((v) => v.connected) ? loopOutcome(scenarioRun) : undefined,
  awaitsCall: (scenarioRun) =>
    scenarioRun.working ||
    (hasListedTools(scenarioRun) &&
      experimentTools(scenarioRun).some(
        ({ listing }) => scenarioRun.callsOf(listing.name).length === 0,
      )),
  done(scenarioRun) {
    if (scenarioRun.loops.found) return true;
    return (
      scenarioRun.connections.length > 0 &&
      scenarioRun.busy === 0 &&
      scenarioRun.loops.restedMs >= AT_REST_MS
    );
  },
};

export const noLoop = clientExperiment({
  id: "client/no-loop",
  title: "The client comes to an end",
  headline: "The client does not come to an end",
  feature: "finishes without looping",
  clause: rfcClauses.tooManyRequests,
  fix: "Stop once a request has its answer, and put a limit and a growing delay on retries.",
  scenarios: [main],
});
