// Servers on the official TypeScript SDKs, deployed well or badly.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, request as forward } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { McpServer as ServerOne } from "@modelcontextprotocol/sdk/server/mcp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler, McpServer as ServerTwo } from "@modelcontextprotocol/server";
import { onTestFinished } from "vitest";
import { z } from "zod";

const SLOW = { steps: 6, everyMs: 500 };
const said = (text) => ({ content: [{ type: "text", text }] });

function shop(Server) {
  const server = new Server({ name: "shop", version: "1.0.0" });
  const annotations = { readOnlyHint: true };
  const inputSchema = z.object({ item: z.string() });
  server.registerTool("price", { annotations, inputSchema }, ({ item }) => {
    btoa(item.slice(0, 20)); // Throws on most text beyond ASCII.
    return said("3 coins");
  });
  server.registerTool("stocktake", { annotations }, async ({ _meta, sendNotification }) => {
    for (let progress = 1; progress <= SLOW.steps; progress++) {
      await sleep(SLOW.everyMs);
      const params = { progressToken: _meta?.progressToken, progress };
      if (params.progressToken === undefined) continue;
      await sendNotification({ method: "notifications/progress", params }).catch(() => {});
    }
    return said("Counted");
  });
  return server;
}

export async function listen(handle, path = "/mcp") {
  const server = createServer(handle);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}${path}`;
}

/** `edit` changes each result that is sent, and `before` may answer in the server's place. */
export function sdkOne({ edit, before, transport: options } = {}) {
  const transports = new Map();
  return listen(async (request, response) => {
    if (before?.(request, response)) return;
    if (request.url !== "/mcp") return response.writeHead(404).end("Not found");
    let transport = transports.get(request.headers["mcp-session-id"]);
    if (!transport && request.headers["mcp-session-id"]) return response.writeHead(404).end();
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => transports.set(id, transport),
        ...options,
      });
      const send = transport.send.bind(transport);
      transport.send = (message, ...rest) => {
        if (message.result) edit?.(message.result);
        return send(message, ...rest);
      };
      await shop(ServerOne).connect(transport);
    }
    await transport.handleRequest(request, response);
  });
}

export const sdkTwo = (options) =>
  listen(toNodeHandler(createMcpHandler(() => shop(ServerTwo), options)));

export function sdkOnOldTransport({ before, endpoint = "/messages" } = {}) {
  const transports = new Map();
  return listen(async (request, response) => {
    if (before?.(request, response)) return;
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    if (request.method === "GET" && pathname === "/sse") {
      const transport = new SSEServerTransport(endpoint, response);
      transports.set(transport.sessionId, transport);
      return shop(ServerOne).connect(transport);
    }
    const transport = pathname === "/messages" && transports.get(searchParams.get("sessionId"));
    if (!transport) return response.writeHead(404).end("Not found");
    return transport.handlePostMessage(request, response).catch(() => {});
  }, "/sse");
}

/** Deals the requests out to the servers in turn. */
export function balancer(urls) {
  let turn = 0;
  return listen((request, response) => {
    const { method, headers } = request;
    const url = new URL(request.url, urls[turn++ % urls.length]);
    const onward = forward(url, { method, headers, agent: false }, (answer) => {
      response.writeHead(answer.statusCode, { ...answer.headers, via: "1.1 balancer" });
      response.flushHeaders();
      answer.on("error", () => response.destroy()).pipe(response);
    });
    response.on("close", () => onward.destroy());
    request.pipe(onward.on("error", () => response.destroy()));
  }, new URL(urls[0]).pathname);
}
