/** Faults in tools: their definitions, their results, and what they accept. */
import { objectAt, type JsonObject } from "../../../../wire/json.ts";
import { structuredResult, textResult } from "../../../kit/definition.ts";
import { objectSchema } from "../../orders/tools.ts";
import { onMethod } from "../../wrap.ts";
import { from, MODERN_ONLY, tripping, withTool } from "./fault.ts";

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

export const toolFaults = [
  tripping(
    "tools/schema-valid",
    'Marks a parameter with "required": true, which no dialect since draft-04 allows.',
    taking({ region: { type: "string", required: true } }),
  ),
  tripping(
    "tools/schema-dialect",
    "Writes a tool's schema in draft-07.",
    taking({}, { $schema: "http://json-schema.org/draft-07/schema#" }),
  ),
  tripping(
    "tools/schema-root-combinator",
    "Puts anyOf at the root of a tool's schema.",
    taking(
      { region: { type: "string" } },
      { anyOf: [{ required: ["region"] }, { maxProperties: 0 }] },
    ),
  ),
  tripping(
    "tools/schema-boolean-property",
    "Gives a parameter the schema true.",
    taking({ filter: true }),
  ),
  tripping(
    "tools/schema-references",
    "Refers to a definition that the tool's schema lacks.",
    taking({ filter: { $ref: "#/$defs/Filter" } }),
  ),
  tripping("tools/name-syntax", "Has a tool with a space in its name.", {
    ...from("2025-11-25"),
    ...withTool({ name: "count orders" }),
  }),
  tripping(
    "tools/header-annotations",
    "Mirrors a parameter of type number into a header.",
    mirroring("weight", "number", "Weight"),
  ),
  tripping(
    "tools/header-secrets",
    "Mirrors an API key into a header.",
    mirroring("api_key", "string", "Key"),
  ),
  tripping(
    "tools/structured-content",
    "Returns a string where its outputSchema has an integer.",
    counting(structuredResult({ count: "3" })),
  ),
  tripping(
    "tools/structured-as-text",
    "Returns structured content with no text beside it.",
    counting({ content: [], structuredContent: { count: 3 } }),
  ),
  tripping("tools/embedded-resources", "Embeds a resource, and declares no resources.", {
    ...from("2025-06-18"),
    ...withTool({}, () => ({
      content: [{ type: "resource", resource: { uri: "orders://receipt", text: "Paid." } }],
    })),
    fresh: () => ({ setup: ({ capabilities }) => void delete capabilities.resources }),
  }),
  tripping(
    "tools/input-validated",
    "Reports success when an argument is of the wrong type.",
    forgiving((value) => typeof value !== "object" || value === null),
  ),
  tripping(
    "tools/misspelt-argument",
    "Reports success when an argument is misspelt.",
    forgiving((_, name, known) => Object.hasOwn(known, name)),
  ),
];
