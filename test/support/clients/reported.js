// Connects, lists the tools and calls one: reported.js HABIT URL-OR-COMMAND…
// It is the TypeScript SDK's client, with the one habit that a public report describes.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [habit, target, ...args] = process.argv.slice(2);
const LIMIT = { timeout: 4000 };

const BEFORE_SENDING = {
  "accepts-anything": (headers) => headers.set("accept", "*/*"),
  "no-session-id": (headers) => headers.delete("mcp-session-id"),
  "no-version-header": (headers) => headers.delete("mcp-protocol-version"),
};
const DISLIKES = {
  "needs-202-or-type": ({ status }, type) => status === 200 && !type,
  "knows-two-types": (_, type) => type && !/json|event-stream/.test(type),
};

async function send(url, init) {
  const headers = new Headers(init.headers);
  BEFORE_SENDING[habit]?.(headers);
  const response = await fetch(url, { ...init, headers });
  const type = response.headers.get("content-type");
  if (init.method === "POST" && DISLIKES[habit]?.(response, type))
    throw new Error(`Unexpected content type: ${type}`);
  return response;
}

const client = new Client({ name: "reported", version: "1.0.0" });
try {
  const transport = URL.canParse(target)
    ? new StreamableHTTPClientTransport(new URL(target), { fetch: send })
    : new StdioClientTransport({ command: target, args });
  await client.connect(transport, LIMIT);
  const { tools } = await client.listTools({}, LIMIT);
  const types = tools.flatMap(({ inputSchema }) => Object.values(inputSchema.properties ?? {}));
  if (habit === "one-type" && types.some(({ type }) => Array.isArray(type)))
    throw new Error("Invalid option for type");
  if (habit === "pauses") await new Promise((resolve) => setTimeout(resolve, 1500));
  await client.callTool({ name: "price", arguments: { item: "tea" } }, undefined, LIMIT);
} catch (error) {
  console.error(error.message.slice(0, 200));
  process.exitCode = 1;
}
await client.close();
