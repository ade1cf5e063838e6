// The answers of a small MCP server in both eras. It shares no code with the product.
const VERSION_KEY = "io.modelcontextprotocol/protocolVersion";
const LEGACY = ["2025-11-25", "2025-06-18", "2025-03-26"];
const serverInfo = { name: "shop", version: "2.1.0" };
const properties = { item: { type: "string" }, limit: { type: "integer" } };
const inputSchema = { type: "object", properties, required: ["item"] };
const tools = [
  { name: "price", inputSchema, annotations: { readOnlyHint: true } },
  { name: "buy", inputSchema },
];

export const isModern = (message) => message?.params?._meta?.[VERSION_KEY] !== undefined;

export const failure = (id, code, message) => ({ jsonrpc: "2.0", id, error: { code, message } });

function resultFor({ method, params }) {
  const capabilities = { tools: {} };
  switch (method) {
    case "initialize": {
      const protocolVersion = LEGACY.find((one) => one === params.protocolVersion) ?? LEGACY[0];
      return { protocolVersion, capabilities, serverInfo };
    }
    case "server/discover":
      return { supportedVersions: ["2026-07-28"], capabilities };
    case "ping":
      return {};
    case "tools/list":
      return { tools };
    case "tools/call":
      return {
        content: [{ type: "text", text: "3 coins" }],
        isError: params.arguments?.item === "air",
      };
  }
}

export function respond(message) {
  const { id, method, params } = message;
  if (method === "tools/call" && !tools.some(({ name }) => name === params?.name)) {
    return failure(id, -32602, "No such tool");
  }
  const result = resultFor(message);
  if (!result) return failure(id, -32601, "No such method");
  const _meta = { "io.modelcontextprotocol/serverInfo": serverInfo };
  const modern = { resultType: "complete", ttlMs: 0, cacheScope: "private", _meta };
  return { jsonrpc: "2.0", id, result: isModern(message) ? { ...result, ...modern } : result };
}
