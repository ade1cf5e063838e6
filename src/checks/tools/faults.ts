import { objectSchema } from "../../server/demo/orders/tools.ts";
import type { Fault } from "../../server/demo/switches.ts";
import { onMethod } from "../../server/demo/wrap.ts";
import { structuredResult, textResult } from "../../server/kit/definition.ts";
import { objectAt, type JsonObject } from "../../wire/json.ts";
import { featureFault, from, MODERN_ONLY, withTool } from "../common/faults.ts";

const taking = (properties: JsonObject, more: JsonObject = {}) =>
  withTool({ inputSchema: { ...objectSchema(properties), ...more } });
const mirroring = (name: string, type: string, header: string) => ({
  ...MODERN_ONLY,
  // Not read-only, so that nobody calls it.
  ...withTool({
    inputSchema: objectSchema({ [name]: { type, "x-mcp-header": header } }),
    annotations: {},
  }),
});
const counting = (result: JsonObject) => ({
  ...from("2025-06-18"),
  ...withTool(
    { outputSchema: objectSchema({ count: { type: "integer" } }, ["count"]) },
    () => result,
  ),
});

/** Rewrites the arguments of each call before they are checked. */
const forgiving = (keeps: (value: unknown, name: string, known: JsonObject) => boolean) => ({
  ...from("2025-03-26"),
  ...onMethod("tools/call", (call, proceed) => {
    const tool = call.server.definition.tools.find(
      ({ listing }) => listing.name === call.params.name,
    );
    const known = objectAt(tool?.listing, "inputSchema", "properties") ?? {};
    const given = Object.entries(objectAt(call.params, "arguments") ?? {});
    const kept = given.filter(([name, value]) => keeps(value, name, known));
    return kept.length < given.length ? textResult("Nothing matches.") : proceed();
  }),
});

export const faults: Fault[] = [
  featureFault("tools/stable-order", "Lists its tools on one page, in a random order.", {
    ...MODERN_ONLY,
    ...onMethod("tools/list", async ({ server }, proceed) => {
      await proceed();
      const drawn = server.definition.tools.map(({ listing }) => ({ listing, lot: Math.random() }));
      return { tools: drawn.sort((a, b) => a.lot - b.lot).map(({ listing }) => listing) };
    }),
  }),
  featureFault(
    "tools/schema-valid",
    'Marks a parameter with "required": true, which no dialect since draft-04 allows.',
    taking({ region: { type: "string", required: true } }),
  ),
  featureFault(
    "tools/schema-dialect",
    "Writes a tool's schema in draft-07.",
    taking({}, { $schema: "http://json-schema.org/draft-07/schema#" }),
  ),
  featureFault(
    "tools/schema-root-combinator",
    "Puts anyOf at the root of a tool's schema.",
    taking(
      { region: { type: "string" } },
      { anyOf: [{ required: ["region"] }, { maxProperties: 0 }] },
    ),
  ),
  featureFault(
    "tools/schema-boolean-property",
    "Gives a parameter the schema true.",
    taking({ filter: true }),
  ),
  featureFault(
    "tools/schema-references",
    "Refers to a definition that the tool's schema lacks.",
    taking({ filter: { $ref: "#/$defs/Filter" } }),
  ),
  featureFault("tools/name-syntax", "Has a tool with a space in its name.", {
    ...from("2025-11-25"),
    ...withTool({ name: "count orders" }),
  }),
  featureFault(
    "tools/header-annotations",
    "Mirrors a parameter of type number into a header.",
    mirroring("weight", "number", "Weight"),
  ),
  featureFault(
    "tools/header-secrets",
    "Mirrors an API key into a header.",
    mirroring("api_key", "string", "Key"),
  ),
  featureFault(
    "tools/structured-content",
    "Returns a string where its outputSchema has an integer.",
    counting(structuredResult({ count: "3" })),
  ),
  featureFault("tools/structured-portable", "Returns a date-time that has no time zone.", {
    ...from("2025-06-18"),
    ...withTool(
      { outputSchema: objectSchema({ at: { type: "string", format: "date-time" } }) },
      () => structuredResult({ at: "2026-12-01 10:00" }),
    ),
  }),
  featureFault(
    "tools/structured-as-text",
    "Returns structured content with no text beside it.",
    counting({ content: [], structuredContent: { count: 3 } }),
  ),
  featureFault("tools/embedded-resources", "Embeds a resource, and declares no resources.", {
    ...from("2025-06-18"),
    ...withTool({}, () => ({
      content: [{ type: "resource", resource: { uri: "orders://receipt", text: "Paid." } }],
    })),
    fresh: () => ({ setup: ({ capabilities }) => void delete capabilities.resources }),
  }),
  featureFault(
    "tools/input-validated",
    "Reports success when an argument is of the wrong type.",
    forgiving((value) => typeof value !== "object" || value === null),
  ),
  featureFault(
    "tools/misspelt-argument",
    "Reports success when an argument is misspelt.",
    forgiving((_, name, known) => Object.hasOwn(known, name)),
  ),
];
