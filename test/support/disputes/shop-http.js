import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { failure, isModern, respond } from "./shop.js";

/**
 * The shop on plain `node:http`. Until `mend()`, `quirk` sees each request first, and may return a
 * status, `{ status, json | html, headers }`, "silence", "cut" or "die".
 */
export async function startShop(quirk = () => {}, { stream = false } = {}) {
  const sessions = new Map();
  const seen = [];
  const server = createServer(async (incoming, outgoing) => {
    const body = await text(incoming);
    const { method: verb, headers, rawHeaders } = incoming;
    const names = rawHeaders.filter((_, at) => at % 2 === 0);
    const session = sessions.get(headers["mcp-session-id"]);
    const request = { verb, headers, names, body, message: parsed(body) ?? {}, session };
    seen.push(request);
    const odd = quirk(request);
    if (session) session.lastAt = Date.now();
    if (odd === "silence") return;
    if (odd === "die") return close();
    if (odd === "cut") return incoming.socket.destroy();
    const refusal = { status: odd, json: failure(request.message.id ?? null, -32000, "Refused") };
    send(outgoing, typeof odd === "number" ? refusal : odd || usual(request, sessions), stream);
  });
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/mcp`;
  return { url, seen, sessions, close, mend: () => (quirk = () => {}) };
}

function parsed(body) {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

function usual({ verb, headers, message, session }, sessions) {
  if (message.method === "initialize") {
    const id = randomUUID();
    sessions.set(id, { ids: [], lastAt: Date.now() });
    return { json: respond(message), headers: { "Mcp-Session-Id": id } };
  }
  if (verb === "GET") {
    if (session) session.listening = true;
    return { status: 405, headers: { Allow: "POST, DELETE" } };
  }
  if (headers["mcp-session-id"] && !session) return { status: 404 };
  if (verb === "DELETE") return { status: sessions.delete(headers["mcp-session-id"]) ? 200 : 405 };
  if (session && message.method === "notifications/initialized") session.ready = true;
  if (message.id === undefined && !Array.isArray(message)) return { status: 202 };
  session?.ids.push(message.id);
  const json = Array.isArray(message) ? message.map(respond) : respond(message);
  return { status: isModern(message) && json.error?.code === -32601 ? 404 : 200, json };
}

function send(outgoing, { status = 200, json, html, headers }, stream) {
  const streams = stream && json && status === 200;
  const type = html ? "text/html" : streams ? "text/event-stream" : json && "application/json";
  outgoing.writeHead(status, { ...(type && { "Content-Type": type }), ...headers });
  outgoing.end(html ?? (streams ? `data: ${JSON.stringify(json)}\n\n` : JSON.stringify(json)));
}
