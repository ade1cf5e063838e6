import { clientExperiment } from "../../engine/probe/client-experiment.ts";
import { AT_REST_MS } from "../../engine/probe/loops.ts";
import { no, pending, seconds, yes, type Reading } from "../../engine/probe/reading.ts";
import { MAIN, type Scenario } from "../../engine/probe/scenario.ts";
import type { Stage } from "../../engine/probe/stage.ts";
import { brief } from "../../wire/json.ts";
import { rfcClauses } from "../http/rfc-clauses.ts";
import { measureInput } from "./input/serves.ts";
import { measurePings } from "./lifecycle/ping.ts";
import { measureLists } from "./lists/list-changed.ts";
import { noteFarewell } from "./sessions/delete.ts";
import { switchable, tryTolerances } from "./tolerance/live.ts";
import { experimentTools, noteUncalled } from "./tools/calls.ts";

export function loopReading(stage: Stage): Reading {
  const { found } = stage.loops;
  if (found) {
    const { method, name, times, ms } = found;
    const what = name === undefined ? brief(method) : `${brief(method)} of ${brief(name)}`;
    return no(`The client is looping: it sent the same ${what} ${times} times in ${seconds(ms)}.`, {
      evidence: stage.evidence(/./, ({ message }) => message.value.method === method),
      measures: { repeats: times, withinMs: Math.round(ms) },
    });
  }
  const rested = stage.ending === "left" || stage.ending === "done";
  return rested || (stage.ending === "stopped" && stage.restedAtEndMs >= AT_REST_MS)
    ? yes("The client came to rest, and repeated no request without end.")
    : pending("The client had not come to rest.");
}

export const main: Scenario = {
  name: MAIN,
  summary:
    "An ordinary server that announces changes, asks questions and offers the probe's tools.",
  judgedToTheEnd: true,
  layers: (stage) => [
    ...switchable(stage),
    {
      setup(definition) {
        definition.tools.splice(1, 0, ...experimentTools(stage));
        // A client that reads only the first page still gets every tool that matters.
        definition.pageSize = definition.tools.length - 1;
      },
    },
  ],
  async visit(visit) {
    const { stage } = visit;
    noteUncalled(visit);
    void noteFarewell(visit);
    void stage.run(() => measureInput(visit));
    void stage.run(() => measurePings(visit));
    await measureLists(visit);
    if (!stage.setting.scripted) await tryTolerances(visit);
  },
  read: (stage) => (stage.visits.some((v) => v.connected) ? loopReading(stage) : undefined),
  done(stage) {
    if (stage.loops.found) return true;
    return stage.visits.length > 0 && stage.busy === 0 && stage.loops.restedMs >= AT_REST_MS;
  },
};

export const noLoop = clientExperiment({
  id: "client/no-loop",
  title: "The client comes to an end",
  feature: "finishes without looping",
  clause: rfcClauses.tooManyRequests,
  fix: "Stop once a request has its answer, and put a limit and a growing delay on retries.",
  scenarios: [main],
});
