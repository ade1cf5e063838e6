import { objectSchema } from "../../server/demo/orders/tools.ts";
import type { Fault } from "../../server/demo/switches.ts";
import type { JsonObject } from "../../wire/json.ts";
import { featureFault, from, MODERN_ONLY } from "../common/faults.ts";
import { asking } from "../common/input-faults.ts";

const question = { role: "user", content: { type: "text", text: "Which order is late?" } };
const lookUp = {
  name: "look_up",
  inputSchema: objectSchema(),
  outputSchema: { type: "object", required: ["id"] },
};
const use = {
  role: "assistant",
  content: { type: "tool_use", id: "u1", name: "look_up", input: {} },
};
const emptyResult = { type: "tool_result", toolUseId: "u1", content: [], structuredContent: {} };

const sampling = (params: JsonObject, needs?: [string, string]) => ({
  ...from("2025-11-25"),
  ...asking("sampling/createMessage", { messages: [question], maxTokens: 100, ...params }, needs),
});

export const faults: Fault[] = [
  featureFault(
    "sampling/tools-declared",
    "Offers tools to any client that samples.",
    sampling({ tools: [lookUp] }),
  ),
  featureFault(
    "sampling/context-declared",
    "Asks any client that samples for context.",
    sampling({ includeContext: "allServers" }),
  ),
  featureFault(
    "sampling/tool-results",
    "Samples with a tool use that has no result.",
    sampling({ messages: [question, use, question] }),
  ),
  featureFault(
    "sampling/structured-results",
    "Samples with a tool result that breaks its outputSchema.",
    {
      ...sampling(
        { tools: [lookUp], messages: [question, use, { role: "user", content: emptyResult }] },
        ["sampling", "tools"],
      ),
      ...MODERN_ONLY,
    },
  ),
];
