// Servers on the official TypeScript SDKs, behind a middleware that a test can make faulty.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer as ServerOne } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler, McpServer as ServerTwo } from "@modelcontextprotocol/server";
import { onTestFinished } from "vitest";

function shop(Server) {
  const server = new Server({ name: "sdk-shop", version: "1.0.0" });
  const content = [{ type: "text", text: "3 coins" }];
  server.registerTool("price", { annotations: { readOnlyHint: true } }, () => ({ content }));
  return server;
}

function withSessions() {
  const transports = new Map();
  return async (request, response) => {
    let transport = transports.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => transports.set(id, transport),
      });
      await shop(ServerOne).connect(transport);
    }
    await transport.handleRequest(request, response);
  };
}

/** `middleware` returns a status to refuse a request with. */
export async function startSdkShop(major, middleware = () => {}) {
  const handle =
    major === 1 ? withSessions() : toNodeHandler(createMcpHandler(() => shop(ServerTwo)));
  const server = createServer((request, response) => {
    const status = middleware({ headers: request.headers, names: request.rawHeaders });
    if (!status) return handle(request, response);
    // A refusal that overtook the body would leave the recorder without it.
    return request.resume().on("end", () => response.writeHead(status).end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${server.address().port}/mcp`,
    mend: () => (middleware = () => {}),
  };
}
