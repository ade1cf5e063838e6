/** Whether the keywords of JSON Schema 2020-12 survive the way from a tool's listing to the model. */
import { broken, held, inconclusive } from "../../../engine/outcome.ts";
import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { pending } from "../../../engine/probe/observation.ts";
import { probeTool, SCHEMA_COPY } from "../../../engine/probe/offer.ts";
import type { Scenario } from "../../../engine/probe/scenario.ts";
import type { ScenarioRun } from "../../../engine/probe/scenario-run.ts";
import { at, isObject, parseJson, stringAt, type Json } from "../../../wire/json.ts";
import { jsonSchemaClauses } from "../../tools/json-schema-clauses.ts";
import { hasListedTools, idle } from "../controls.ts";

const TOOL = "probe_schema";
const text = { type: "string" };

const SCHEMA = {
  $schema: "https://json-schema.org/draft/2020-12/schema",
  type: "object",
  $defs: { street: { type: "string", description: "A street." } },
  properties: {
    [SCHEMA_COPY]: { ...text, description: "This tool's whole input schema, as JSON." },
    street: { $ref: "#/$defs/street" },
    point: { type: "array", prefixItems: [{ type: "number" }], items: { type: "number" } },
    card: {
      type: "object",
      properties: { number: text, expiry: text },
      dependentRequired: { number: ["expiry"] },
      unevaluatedProperties: false,
    },
  },
  required: [SCHEMA_COPY],
};

const PLACES = [
  ["point", "prefixItems"],
  ["card", "dependentRequired"],
  ["card", "unevaluatedProperties"],
] as const;
const KEYWORDS = ["$defs", ...PLACES.map(([, keyword]) => keyword)];

function lostIn(copy: Json): string[] {
  const street = at(copy, "properties", "street");
  // A reference that was replaced by its target has lost nothing.
  const resolved = at(street, "$ref") === undefined ? street : at(copy, "$defs", "street");
  const lost = PLACES.filter((place) => at(copy, "properties", ...place) === undefined);
  return [...(at(resolved, "type") ? [] : ["$defs"]), ...lost.map(([, keyword]) => keyword)];
}

function copyIn(scenarioRun: ScenarioRun): Json | undefined {
  const params = scenarioRun.callsOf(TOOL).at(-1)?.message.params;
  const parsed = parseJson(stringAt(params, "arguments", SCHEMA_COPY) ?? "");
  return parsed.ok && isObject(at(parsed.value, "properties")) ? parsed.value : undefined;
}

const schemaKeywords: Scenario = {
  name: "schema-keywords",
  summary: "Lists a tool with 2020-12 keywords, which asks for a copy of its own schema.",
  layers: () => [
    {
      setup(definition) {
        const tool = probeTool(TOOL, `Tests schemas. Ask for it with "call ${TOOL}".`);
        tool.listing.inputSchema = SCHEMA;
        definition.tools = [tool];
      },
    },
  ],
  needless: (others) => idle(others),
  done: (scenarioRun) => scenarioRun.callsOf(TOOL).length > 0,
  read(scenarioRun) {
    if (!hasListedTools(scenarioRun)) return pending("The client has not listed the tools.");
    const evidence = scenarioRun.evidence(/^tools\//);
    const copy = copyIn(scenarioRun);
    const all = KEYWORDS.join(", ");
    if (copy !== undefined) {
      const lost = lostIn(copy);
      return lost.length > 0
        ? broken(`The schema came back from the client without ${lost.join(", ")}.`, { evidence })
        : held(`The schema came back from the client with ${all}.`, { evidence });
    }
    if (KEYWORDS.every((keyword) => scenarioRun.output.stdout.includes(keyword))) {
      return held(`The client printed the schema with ${all}.`, { evidence });
    }
    return inconclusive(
      `The client neither printed the schema of ${TOOL} nor passed it back in ${SCHEMA_COPY}.`,
    );
  },
};

export const keepsSchemaKeywords = clientExperiment({
  id: "client/keeps-schema-keywords",
  title: "The client keeps the 2020-12 keywords of a schema",
  headline: "The client drops 2020-12 keywords from a schema",
  feature: "2020-12 keywords kept",
  clause: jsonSchemaClauses.defaultSupported,
  // A client may validate with the whole schema, and show its model less.
  atMost: "advisory",
  fix: "Pass a tool's input schema on as it came, or say in the description what was left out.",
  scenarios: [schemaKeywords],
});
