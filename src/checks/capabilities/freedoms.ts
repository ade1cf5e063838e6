import type { Freedom } from "../../server/demo/switches.ts";
import type { JsonObject } from "../../wire/json.ts";
import { jsonrpcClauses } from "../jsonrpc/clauses.ts";

const onlyFeature = (name: string, summary: string, capabilities: JsonObject): Freedom => ({
  name,
  summary,
  permittedBy: [jsonrpcClauses.componentsOptional],
  setup: (definition) => void (definition.capabilities = { ...capabilities }),
});

export const freedoms: Freedom[] = [
  onlyFeature("features/none", "Declares no capability, and offers nothing.", {}),
  onlyFeature("features/tools-only", "Offers tools and nothing else.", { tools: {} }),
];
