/** What a list of tools takes of a model's context. Each model counts differently, so it is an estimate. */
import type { ServerOffer } from "../host-profiles/offer.ts";
import type { HostTable } from "../results/hosts.ts";

const BYTES_PER_TOKEN = 4;

export function tokensOf(tool: { name: string; description?: unknown; schema?: unknown }): number {
  const { name, description, schema: parameters } = tool;
  const json = JSON.stringify({ name, description, parameters });
  return Math.ceil(Buffer.byteLength(json) / BYTES_PER_TOKEN);
}

export function contextCostOf(offer: ServerOffer): HostTable["context"] {
  const tools = offer.tools.map(({ name, description, inputSchema: schema }) => ({
    tool: name,
    estimatedTokens: tokensOf({ name, description, schema }),
  }));
  return {
    method: `at ${BYTES_PER_TOKEN} bytes of name, description and input schema a token`,
    estimatedTokens: tools.reduce((sum, { estimatedTokens }) => sum + estimatedTokens, 0),
    tools: tools.sort((a, b) => b.estimatedTokens - a.estimatedTokens),
  };
}
