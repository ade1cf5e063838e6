// A small server of both eras that shares no code with ours. It keeps every duty, unless its one
// fault drops one duty in one place. As a command it speaks stdio: server.js ERA [FAULT]
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { StringDecoder } from "node:string_decoder";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { FAULTS } from "./faults.js";

const VERSIONS = { legacy: "2025-11-25", modern: "2026-07-28" };
const M = "io.modelcontextprotocol/";
const INFO = { name: "local", version: "1" };
const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: {},
  resources: {},
  completions: {},
  logging: {},
};
const URI = "note://one";
const TOKEN = "Bearer a-token-of-the-test";
const tool = (name) => ({
  name,
  description: name,
  inputSchema: { type: "object", additionalProperties: false },
  annotations: { readOnlyHint: true },
});
const text = (words) => ({ type: "text", text: words });
const refuse = (code, status, data) => Object.assign(new Error("Refused."), { code, status, data });

/** `drops(duty, request)` says whether the fault applies. Requests are answered through `send`. */
function coreOf(era, drops) {
  const modern = era === "modern";
  const left = { running: 0 };

  function admit(r) {
    const meta = r.params._meta ?? {};
    const [version, capabilities] = [meta[`${M}protocolVersion`], meta[`${M}clientCapabilities`]];
    if (version === undefined && !drops("meta-version", r)) throw refuse(-32602, 400);
    if (!capabilities && !drops("meta-capabilities", r)) throw refuse(-32602, 400);
    const mirrored = {
      "mcp-protocol-version": version,
      "mcp-method": r.method,
      "mcp-name": /call|get|read/.test(r.method) ? (r.params.name ?? r.params.uri) : undefined,
    };
    for (const [name, value] of Object.entries(r.headers ? mirrored : {})) {
      let sent = r.headers[name];
      const [, coded] = /^=\?base64\?(.*)\?=$/.exec(sent) ?? [];
      if (coded && !drops("base64", r)) sent = Buffer.from(coded, "base64").toString();
      if (value === undefined || sent === value) continue;
      if (!drops(`${name} ${sent === undefined ? "missing" : "wrong"}`, r))
        throw refuse(-32020, 400);
    }
    if (version !== undefined && version !== VERSIONS.modern && !drops("version", r)) {
      throw refuse(-32022, 400, { supported: [VERSIONS.modern], requested: version });
    }
  }

  async function call(r, notify) {
    const meta = r.params._meta ?? {};
    const recall = (duty, key) =>
      (left[key] = meta[key] ?? (drops(duty, r) ? left[key] : undefined));
    if (Object.keys(r.params.arguments ?? {}).length > 0) return { content: [], isError: true };
    if (r.params.name === "ask" && modern && !r.params.inputResponses) {
      left.forms =
        meta[`${M}clientCapabilities`]?.elicitation ?? (drops("own-capabilities", r) && left.forms);
      if (!left.forms) throw refuse(-32021, 400, { requiredCapabilities: { elicitation: {} } });
      const params = { message: "Who?", requestedSchema: { type: "object", properties: {} } };
      const inputRequests = { who: { method: "elicitation/create", params } };
      return { resultType: "input_required", inputRequests };
    }
    if (typeof r.params.inputResponses === "string") throw refuse(-32602);
    if (r.params.name !== "work") return { content: [text("Done.")] };
    const token = recall("own-token", "progressToken");
    if (token !== undefined) {
      const progressToken = drops("token", { ...r, token }) ? retyped(token) : token;
      notify("notifications/progress", { progressToken, progress: 1 });
    }
    if (modern && recall("own-level", `${M}logLevel`)) {
      notify("notifications/message", { level: "error", data: "Working." });
    }
    return { content: [text("Done.")] };
  }

  async function resultOf(r, notify) {
    const { method, params } = r;
    if (modern && method === "initialize")
      throw refuse(-32022, 400, {
        supported: [VERSIONS.modern],
        requested: params.protocolVersion,
      });
    if (modern) admit(r);
    if (drops("serve", r)) throw refuse(-32602, modern ? 400 : 200);
    if (params.cursor !== undefined) throw refuse(-32602);
    const results = {
      ...(modern
        ? {
            "server/discover": { supportedVersions: [VERSIONS.modern], capabilities: CAPABILITIES },
          }
        : {
            initialize: {
              protocolVersion: VERSIONS.legacy,
              capabilities: CAPABILITIES,
              serverInfo: INFO,
            },
            ping: {},
            "logging/setLevel": params.level === "info" && {},
          }),
      "tools/list": { tools: ["work", "ask", "plain"].map(tool) },
      "prompts/list": { prompts: [{ name: "hello", arguments: [{ name: "who" }] }] },
      "prompts/get": params.name === "hello" && {
        messages: [{ role: "user", content: text("Hi") }],
      },
      "resources/list": { resources: [{ uri: URI, name: "one" }] },
      "resources/templates/list": { resourceTemplates: [] },
      "resources/read": params.uri === URI && { contents: [{ uri: URI, text: "One" }] },
      "completion/complete": params.ref?.name === "hello" &&
        !!params.argument && { completion: { values: [] } },
    };
    if (method === "tools/call") return call(r, notify);
    if (modern && method === "subscriptions/listen") {
      const _meta = { [`${M}subscriptionId`]: drops("subscription-id", r) ? retyped(r.id) : r.id };
      notify("notifications/subscriptions/acknowledged", {
        _meta,
        notifications: params.notifications,
      });
      return undefined;
    }
    if (results[method]) return results[method];
    if (method in results) throw refuse(method === "resources/read" && !modern ? -32002 : -32602);
    if (drops("unknown-method", r)) return {};
    throw refuse(-32601, modern ? 404 : 200);
  }

  return async function answer(r, send) {
    const reply = (body, status) => {
      const seen = { ...r, failed: "error" in body };
      let id = drops("id", seen) ? retyped(r.id) : r.id;
      if (drops("own-id", r)) id = left.latest;
      if (!drops("answer", seen)) send({ jsonrpc: "2.0", id, ...body }, status);
    };
    r.overlaps = left.running++ > 0;
    left.latest = r.id;
    // Requests overlap only if they take some time.
    if (drops("haste", r)) await sleep(25);
    try {
      const result = await resultOf(r, (method, params) =>
        send({ jsonrpc: "2.0", method, params }),
      );
      if (!result) return;
      const cached = /list|read|discover/.test(r.method) && { ttlMs: 0, cacheScope: "public" };
      const more = modern && {
        resultType: "complete",
        ...cached,
        _meta: { [`${M}serverInfo`]: INFO },
      };
      reply({ result: { ...more, ...result } });
    } catch ({ code, message, data, status }) {
      reply({ error: { code, message, data } }, status);
    } finally {
      left.running--;
    }
  };
}

const retyped = (id) => (typeof id === "number" ? String(id) : Number(id) || 1);
const failure = (code, id = null) => ({ jsonrpc: "2.0", id, error: { code, message: "Refused." } });

/** What the duties need to know of a message. It has no `method` if it is none. */
function read(body) {
  try {
    const { id, method, params } = JSON.parse(body);
    if (typeof method !== "string") return { body, malformed: true };
    return { body, id, method, params: params ?? {}, notification: id === undefined };
  } catch {
    return { body, malformed: true };
  }
}

function dropsOf(fault) {
  return (duty, request) =>
    (duty === "haste" && fault?.slow) || (duty === fault?.duty && fault.when(request));
}

export function httpServer(era, fault) {
  const drops = dropsOf(fault);
  const answer = coreOf(era, drops);
  const sessions = new Map();
  /** The response of each running request, by its id alone. */
  const byId = new Map();

  return createServer(async (request, response) => {
    const { method: verb, headers, rawHeaders } = request;
    const chunks = await request.toArray().catch(() => []);
    const whole = !drops("characters", { verb });
    const body = whole ? Buffer.concat(chunks).toString() : chunks.join("");
    const session = sessions.get(headers["mcp-session-id"]);
    const kept = drops("length", { verb }) ? body.slice(0, 65_536) : body;
    const r = { ...(verb === "POST" && read(kept)), verb, headers, rawHeaders, session };
    const end = (status, message) => {
      const type = message && { "content-type": "application/json" };
      response.writeHead(status, { ...type, ...(status === 405 && { allow: "POST" }) });
      response.end(message && JSON.stringify(message));
    };

    if (headers.origin && !drops("origin", r)) return end(drops("origin-status", r) ? 400 : 403);
    const excused = headers.authorization ? drops("token-valid", r) : drops("token-present", r);
    if (fault?.guarded && headers.authorization !== TOKEN && !excused) {
      response.setHeader("www-authenticate", 'Bearer resource_metadata="/metadata"');
      return end(401);
    }
    if (request.url !== "/mcp") return end(404);
    if (verb !== "POST" && era === "modern") return end(405);
    if (drops("accept", r)) return end(400);
    if (era === "legacy" && r.method !== "initialize") {
      const version = headers["mcp-protocol-version"] ?? VERSIONS.legacy;
      if (version !== VERSIONS.legacy && !drops("version", r)) return end(400);
      if (!headers["mcp-session-id"]) return end(400);
      if (!session || (session.ended && !drops("ended", r))) return end(404);
      if (session.deaf) return;
      if (drops("hear", r)) session.deaf = true;
    }
    if (verb === "DELETE") return ((session.ended = true), end(204));
    const stream = () =>
      response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    if (verb === "GET")
      return drops("stream-type", { ...r, nth: ++session.streams }) ? end(200, {}) : stream();
    if (r.malformed || drops("parse", r)) return end(400, failure(-32700));
    if (r.notification) return drops("silence", r) ? end(200, failure(-32601)) : end(202);
    if (r.method === "initialize" && era === "legacy") {
      const id = randomUUID();
      if (drops("older-sessions", r)) for (const older of sessions.values()) older.deaf = true;
      sessions.set(id, { nth: sessions.size + 1, streams: 0 });
      response.setHeader("mcp-session-id", id);
    }
    byId.set(r.id, r);
    await answer(r, (message, status = 200) => {
      if (drops("ids-per-client", r) && byId.get(r.id) !== r) return end(200);
      if (drops("one-value", r)) {
        const note = { jsonrpc: "2.0", method: "notifications/tools/list_changed" };
        response.writeHead(200, { "content-type": "application/json" });
        return response.end(`${JSON.stringify(note)}\n${JSON.stringify(message)}\n`);
      }
      if (!message.method && !response.headersSent) return end(status, message);
      if (!response.headersSent) stream();
      response[message.method ? "write" : "end"](`data: ${JSON.stringify(message)}\n\n`);
    });
  });
}

function serveStdio(era, fault) {
  const drops = dropsOf(fault);
  const answer = coreOf(era, drops);
  const send = (message) => console.log(JSON.stringify(message));
  const decoder = new StringDecoder();
  let [held, deaf] = ["", false];
  process.stdin.on("data", (bytes) => {
    const lines = (held + (drops("characters", {}) ? bytes : decoder.write(bytes))).split("\n");
    held = lines.pop();
    for (const line of lines) {
      if (deaf || (line.length > 65_536 && drops("length", {}))) continue;
      const r = read(line);
      deaf = drops("hear", r);
      if (r.malformed) send(failure(-32700));
      else if (!r.notification) void answer(r, send);
      else if (drops("silence", r)) send(failure(-32601));
    }
  });
}

export const HEADERS = [["Authorization", TOKEN]];
export const FILE = fileURLToPath(import.meta.url);

if (process.argv[1] === FILE) {
  serveStdio(
    process.argv[2],
    FAULTS.find(({ name }) => name === process.argv[3]),
  );
}
