// A small server on the TypeScript SDK 1.x. Usage: sdk1.js stdio | http [mended]
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { InMemoryEventStore } from "@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js";
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { z } from "zod";
import { announce, furnish, mended } from "./tools.js";

const shape = mended ? z.strictObject : (fields) => fields;
const make = () => furnish(new McpServer({ name: "sdk1", version: "1.0.0" }), shape);
const sessions = new Map();

async function open() {
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, transport),
    onsessionclosed: (id) => sessions.delete(id),
    ...(mended && {
      eventStore: new InMemoryEventStore(),
      enableDnsRebindingProtection: true,
      allowedOrigins: ["http://localhost"],
    }),
  });
  await make().connect(transport);
  return transport;
}

async function handle(request, response) {
  const id = request.headers["mcp-session-id"];
  const transport = id === undefined ? await open() : sessions.get(id);
  if (transport) await transport.handleRequest(request, response);
  else response.writeHead(404).end();
}

if (process.argv[2] === "stdio") await make().connect(new StdioServerTransport());
else announce(createServer(handle));
