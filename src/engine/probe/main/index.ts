import { CLIENT } from "../checks.ts";
import { AT_REST_MS, loopReading } from "../loops.ts";
import { no, untested, yes } from "../reading.ts";
import type { Scenario } from "../scenario.ts";
import type { Visit } from "../visit.ts";
import { measureInput } from "./input.ts";
import { measureLists } from "./list-changed.ts";
import { switchable, tryVariations } from "./live.ts";
import { measurePings } from "./pings.ts";
import { experimentTools, noteUncalled } from "./tools.ts";

async function noteFarewell(visit: Visit): Promise<void> {
  const { stage, session, transport } = visit;
  if (!session || transport !== "http") return;
  const check = CLIENT.sessionDelete;
  visit.note(check, untested("The client was not seen to leave."));
  await stage.watch.until(() => visit.over);
  if (!stage.ending) visit.note(check, yes("The client ended its session with DELETE."));
  else if (stage.ending === "left") {
    visit.note(
      check,
      no("The client exited and left its session open.", { evidence: visit.evidence(/./) }),
    );
  }
}

export const main: Scenario = {
  name: "main",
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
    if (!stage.setting.scripted) await tryVariations(visit);
  },
  check: CLIENT.noLoop,
  read: (stage) => (stage.visits.some((v) => v.connected) ? loopReading(stage) : undefined),
  done(stage) {
    if (stage.loops.found) return true;
    return stage.visits.length > 0 && stage.busy === 0 && stage.loops.restedMs >= AT_REST_MS;
  },
};
