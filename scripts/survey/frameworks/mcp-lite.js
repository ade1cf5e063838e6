import { serve } from "@hono/node-server";
import { InMemorySessionAdapter, McpServer, StreamableHttpTransport } from "mcp-lite";

const server = new McpServer({ name: "on-mcp-lite", version: "1.0.0" });
server.tool("shout", {
  description: "Gives a text in capitals.",
  inputSchema: { type: "object", properties: { text: { type: "string" } }, required: ["text"] },
  handler: ({ text }) => ({ content: [{ type: "text", text: String(text).toUpperCase() }] }),
});
server.resource("note://motto", { name: "motto" }, async ({ href }) => ({
  contents: [{ uri: href, type: "text", text: "Onward" }],
}));

const sessionAdapter = new InMemorySessionAdapter({ maxEventBufferSize: 64 });
const handler = new StreamableHttpTransport({ sessionAdapter }).bind(server);
serve({ fetch: (request) => handler(request), port: Number(process.env.PORT) });
