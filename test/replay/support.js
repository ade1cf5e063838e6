import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { scratch } from "../support/command.js";

/** Writes files, by name, into a new folder. */
export function folderOf(files) {
  const folder = scratch();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** A server that notes each request as it came, and answers as `respond` says. */
export async function recorder(respond = (_, response) => response.end()) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const chunks = [];
    for await (const chunk of request) chunks.push(chunk);
    const { method, url, rawHeaders, headers } = request;
    const body = Buffer.concat(chunks).toString();
    seen.push({ method, url, rawHeaders, headers, body, at: performance.now() });
    respond(seen.at(-1), response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => (server.closeAllConnections(), server.close()));
  const origin = `http://127.0.0.1:${server.address().port}`;
  return { origin, url: `${origin}/mcp`, seen };
}

export const rpc = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });

export const INITIALIZE = rpc(1, "initialize", {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "by-hand", version: "1" },
});

/** A legacy session, as someone would write it in an editor. */
export const HANDSHAKE = `@base = http://localhost:3000
@accept = application/json, text/event-stream

### Start a session
# @name init
POST {{base}}/mcp HTTP/1.1
Content-Type: application/json
Accept: {{accept}}

${JSON.stringify(JSON.parse(INITIALIZE), null, 2)}

###
@session = {{init.response.headers.Mcp-Session-Id}}

POST {{base}}/mcp
Content-Type: application/json
Accept: {{accept}}
Mcp-Session-Id: {{session}}

{ "jsonrpc": "2.0", "method": "notifications/initialized" }

### List the tools
POST {{base}}/mcp
Content-Type: application/json
Accept: {{accept}}
Mcp-Session-Id: {{session}}
MCP-Protocol-Version: {{init.response.body.$.result.protocolVersion}}

{ "jsonrpc": "2.0", "id": 2, "method": "tools/list" }
`;
