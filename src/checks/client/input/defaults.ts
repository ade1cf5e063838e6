/** Whether a form that is accepted as it stands comes back with its defaults. */
import { broken, held, inconclusive, type Outcome } from "../../../engine/outcome.ts";
import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { pending } from "../../../engine/probe/observation.ts";
import { probeTool } from "../../../engine/probe/offer.ts";
import type { Scenario } from "../../../engine/probe/scenario.ts";
import type { ScenarioRun } from "../../../engine/probe/scenario-run.ts";
import { textResult } from "../../../server/kit/definition.ts";
import { ask, canAsk } from "../../../server/kit/input.ts";
import { at, brief, type JsonObject } from "../../../wire/json.ts";
import { elicitationClauses } from "../../elicitation/clauses.ts";
import { idle, PLAIN } from "../controls.ts";

const TOOL = "probe_defaults";
const METHOD = "elicitation/create";

const FIELDS = {
  name: { type: "string", default: "Ada" },
  count: { type: "integer", default: 3 },
  share: { type: "number", default: 0.5 },
  size: { type: "string", enum: ["small", "large"], default: "large" },
  urgent: { type: "boolean", default: true },
};
const FORM = {
  message: "The probe is testing defaults. Accept this form without changing it.",
  requestedSchema: { type: "object", properties: FIELDS },
};

const answers = new WeakMap<ScenarioRun, JsonObject>();

function outcomeOf(answer: JsonObject, scenarioRun: ScenarioRun): Outcome {
  const evidence = scenarioRun.evidence(/^(elicitation\/create|tools\/call)$/);
  if (answer.action !== "accept") {
    const message = `The client answered the form with ${brief(answer.action)}, as a user may.`;
    return inconclusive(message, { evidence });
  }
  const fields = Object.entries(FIELDS);
  const lacking = fields.filter(([name]) => at(answer, "content", name) === undefined);
  if (lacking.length > 0) {
    const names = lacking.map(([name]) => name).join(", ");
    return broken(`The client accepted the form without the defaults of ${names}.`, { evidence });
  }
  return fields.every(([name, field]) => at(answer, "content", name) === field.default)
    ? held(`The form came back with all ${fields.length} defaults.`, { evidence })
    : inconclusive("The form came back with other values, which a user may have typed.", {
        evidence,
      });
}

const elicitationDefaults: Scenario = {
  name: "elicitation-defaults",
  summary: "Offers a tool that asks for a form in which every field has a default.",
  layers: (scenarioRun) => [
    {
      setup(definition) {
        const about = `Tests defaults. Ask for it with "call ${TOOL}", and accept the form as it is.`;
        definition.tools = [
          probeTool(TOOL, about, async (_args, call) => {
            answers.set(scenarioRun, await ask(call, "form", METHOD, FORM));
            return textResult("Done. Do not call this tool again.");
          }),
        ];
      },
    },
  ],
  needless(others) {
    const asks = others(PLAIN)?.connections.some((connection) => canAsk(connection, METHOD));
    return idle(others) || (!asks && "The client declares no elicitation that we may ask for.");
  },
  awaitsCall: (scenarioRun) => scenarioRun.callsOf(TOOL).length === 0,
  done: (scenarioRun) => answers.has(scenarioRun),
  read(scenarioRun) {
    const answer = answers.get(scenarioRun);
    if (answer) return outcomeOf(answer, scenarioRun);
    const called = scenarioRun.callsOf(TOOL).length > 0;
    return pending(`The client had not ${called ? "answered the form" : `called ${TOOL}`}.`);
  },
};

export const fillsDefaults = clientExperiment({
  id: "client/fills-defaults",
  title: "The client fills in the defaults of a form",
  headline: "The client leaves out the defaults of a form",
  feature: "elicitation defaults",
  clause: elicitationClauses.defaultsFilled,
  // The clause binds only a client that supports defaults, and a user may clear a field.
  atMost: "advisory",
  fix: "Start each field of a form at its default, and send that value unless the user changes it.",
  scenarios: [elicitationDefaults],
});
