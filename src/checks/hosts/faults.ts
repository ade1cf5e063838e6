import { objectSchema } from "../../server/demo/orders/tools.ts";
import type { Fault } from "../../server/demo/switches.ts";
import { textResult } from "../../server/kit/definition.ts";
import type { JsonObject } from "../../wire/json.ts";
import { fault, featureFault, from, withTool } from "../common/faults.ts";

const taking = (filter: JsonObject, more: JsonObject = {}) =>
  withTool({ inputSchema: { ...objectSchema({ filter }), ...more }, annotations: {} });

const withToolsNamed = (names: string[]): Partial<Fault> => ({
  setup({ tools }) {
    for (const name of names) {
      const listing = { name, description: `Does the job ${name}.`, inputSchema: objectSchema({}) };
      tools.push({ listing, run: () => textResult("Done.") });
    }
  },
});

export const faults: Fault[] = [
  fault(
    "hosts/tool-count",
    "Lists 41 more tools.",
    withToolsNamed(Array.from({ length: 41 }, (_, index) => `report_${index}`)),
  ),
  fault(
    "hosts/name-collision",
    "Has the tools orders.count and orders_count.",
    withToolsNamed(["orders.count", "orders_count"]),
    { trips: ["hosts/name-collision", "hosts/tool-name"] },
  ),
  fault("hosts/tool-name", "Has a tool with a dot in its name.", withToolsNamed(["orders.sum"])),
  featureFault(
    "hosts/array-without-items",
    "Takes an array, and does not say of what.",
    taking({ type: "array" }),
  ),
  {
    ...featureFault(
      "hosts/tuple-items",
      "Takes a pair, written as draft-07 writes it.",
      taking(
        { type: "array", items: [{ type: "number" }, { type: "string" }] },
        { $schema: "http://json-schema.org/draft-07/schema#" },
      ),
    ),
    trips: ["hosts/tuple-items", "tools/schema-dialect"],
  },
  featureFault(
    "hosts/type-list",
    "Takes a string or null, as a list in type.",
    taking({ type: ["string", "null"] }),
  ),
  featureFault(
    "hosts/valid-in-draft-07",
    "Uses additionalItems, which 2020-12 ignores, with a value that draft-07 refuses.",
    taking({ type: "array", items: { type: "string" }, additionalItems: 0 }),
  ),
  featureFault(
    "hosts/schema-size",
    "Describes one parameter in 9,000 characters.",
    taking({ type: "string", description: "A filter. ".repeat(900) }),
  ),
  featureFault(
    "hosts/description-length",
    "Describes a tool in 3,000 characters.",
    withTool({ description: "It counts. ".repeat(273) }),
  ),
  featureFault("hosts/result-size", "Returns 16,000 characters from a tool.", {
    ...from("2025-03-26"),
    ...withTool({}, () => textResult("One more order.\n".repeat(1000))),
  }),
];
