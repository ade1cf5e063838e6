// Servers that share no code with ours, for what the demo cannot be made to do.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { scratch } from "./command.js";

/** Listens on loopback until the test ends, and returns the URL. */
export async function serving(handler, server = createServer(handler), scheme = "http") {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections?.();
  });
  return `${scheme}://127.0.0.1:${server.address().port}/mcp`;
}

/** The response of a small legacy server that has these tools. */
export function respond({ id, method, params }, tools = []) {
  const known = ["2025-03-26", "2025-06-18", "2025-11-25"];
  const results = {
    initialize: {
      protocolVersion: known.includes(params?.protocolVersion) ? params.protocolVersion : known[2],
      capabilities: { tools: {} },
      serverInfo: { name: "plain", version: "1" },
    },
    ping: {},
    "tools/list": { tools },
    "tools/call": { content: [] },
  };
  if (id === undefined) return undefined;
  const error = { code: -32601, message: "No such method." };
  return { jsonrpc: "2.0", id, ...(results[method] ? { result: results[method] } : { error }) };
}

/** A handler for that server. `first` may answer in its place, and then returns something. */
export function plainHandler({ tools, first = () => {} } = {}) {
  return async (request, response) => {
    const body = await text(request).catch(() => "");
    const message = tryParse(body);
    if (await first(message, response, request)) return;
    if (request.headers.origin) return response.writeHead(403).end();
    if (request.method !== "POST") return response.writeHead(405, { allow: "POST" }).end();
    const version = request.headers["mcp-protocol-version"] ?? "2025";
    if (!version.startsWith("2025") || typeof message?.method !== "string") {
      return response.writeHead(400).end();
    }
    const reply = respond(message, tools);
    if (!reply) return response.writeHead(202).end();
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(reply));
  };
}

function tryParse(body) {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

/** The command of that server on stdio. `start` runs first, and `each` for every `message`. */
export function plainCommand({ start = "", each = "" } = {}) {
  const file = join(scratch(), "server.cjs");
  writeFileSync(
    file,
    `const fs = require("node:fs");
    ${respond}
    ${tryParse}
    ${start}
    require("node:readline").createInterface(process.stdin).on("line", (line) => {
      const message = tryParse(line);
      if (typeof message?.method !== "string") return;
      ${each}
      const reply = respond(message);
      if (reply) console.log(JSON.stringify(reply));
    });`,
  );
  return [process.execPath, file];
}
