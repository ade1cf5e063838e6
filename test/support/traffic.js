// Builds frames for tests of the transcript and of rules.
//
//   const traffic = new Traffic();
//   const session = traffic.http("2025-11-25");   // or .stdio(…), .sse(…); the handshake is done
//   session.ask("tools/list", {}, { result: { tools: 7 } });
//   expect(traffic.verdict(rule)).toBe("fail");
import { Transcript } from "../../src/capture/transcript.ts";
import { Judge } from "../../src/engine/judge/engine.ts";
import { META } from "../../src/spec/names.ts";
import { eraOf, has } from "../../src/spec/revisions.ts";
import { mirrorsOf } from "../../src/wire/mirrored.ts";
import { RULES } from "../../src/checks/index.ts";

export const ENDPOINT = "http://127.0.0.1:3000/mcp";
const CLIENT = { name: "test-client", version: "1.0.0" };
const SERVER = { name: "test-server", version: "1.0.0" };
const SERVER_CAPABILITIES = {
  tools: { listChanged: true },
  resources: { subscribe: true, listChanged: true },
  prompts: { listChanged: true },
  logging: {},
  completions: {},
};

export const request = (id, method, params) => ({ jsonrpc: "2.0", id, method, params });
export const notification = (method, params) => ({ jsonrpc: "2.0", method, params });
export const result = (id, value = {}) => ({ jsonrpc: "2.0", id, result: value });
export const error = (id, code, message = "No.") => ({
  jsonrpc: "2.0",
  id,
  error: { code, message },
});

/** A string stands as it is, so that a test can send what is not JSON. */
const textOf = (value) => (typeof value === "string" ? value : JSON.stringify(value));
const eventOf = (value) => (typeof value === "string" ? value : `data: ${textOf(value)}\n\n`);

/** Headers as a list, or as an object in which `undefined` removes one. */
function listOf(...layers) {
  const whole = layers.findLast(Array.isArray);
  return (
    whole ?? Object.entries(Object.assign({}, ...layers)).filter(([, value]) => value !== undefined)
  );
}

export class Traffic {
  frames = [];
  now = 0;
  #channels = 0;

  constructor({ source = "record", blind = [] } = {}) {
    const startedAt = "2026-01-01T00:00:00.000Z";
    this.header = {
      kind: "mcp-witness-capture",
      format: 1,
      source,
      startedAt,
      redacted: false,
      blind,
      notes: [],
    };
  }

  /** Opens a channel, and returns the function that adds its frames. */
  channel() {
    const channel = ++this.#channels;
    return (frame) => void this.frames.push({ at: ++this.now, channel, ...frame });
  }

  /**
   * One HTTP exchange. The answer is `{ status, headers, body | events, how, open }`, where an event
   * is a message or raw text. With `open`, the result's `send(event)` and `end(how)` carry on.
   */
  exchange({ method = "POST", url = ENDPOINT, headers = {}, body }, answer = {}) {
    const add = this.channel();
    add({ kind: "request", method, url, headers: listOf(headers), text: textOf(body) });
    const { events, open, how = "complete" } = answer;
    const type = events
      ? "text/event-stream"
      : answer.body === undefined
        ? undefined
        : "application/json";
    const status = answer.status ?? (type ? 200 : 202);
    add({ kind: "response", status, headers: listOf({ "Content-Type": type }, answer.headers) });
    const stream = {
      send: (event) => add({ kind: "data", text: eventOf(event) }),
      end: (ending = how) => add({ kind: "end", how: ending }),
    };
    if (answer.body !== undefined) add({ kind: "data", text: textOf(answer.body) });
    events?.forEach((event) => stream.send(event));
    if (!open) stream.end();
    return stream;
  }

  /** Options: `client` and `server` (capabilities), `handshake: false`, `sessionId` (null for none), `url`. */
  http(revision = "2025-11-25", options) {
    return new HttpSession(this, revision, options).begin();
  }

  stdio(revision = "2025-11-25", options) {
    return new StdioSession(this, revision, options).begin();
  }

  sse(revision = "2024-11-05", options) {
    return new SseSession(this, revision, options).begin();
  }

  events() {
    const events = [];
    const transcript = new Transcript(this.header, (event) => events.push(event));
    for (const frame of this.frames) transcript.push(frame);
    transcript.end();
    return events;
  }

  /** The results of one rule, of several, or of all. */
  judge(rules) {
    const judge = new Judge(this.header, { rules: rules ? [rules].flat() : RULES });
    for (const frame of this.frames) judge.push(frame);
    return judge.finish();
  }

  /** The results that are a fail, a warn or an advisory. */
  breaches(rules) {
    return this.judge(rules).filter(({ verdict }) =>
      ["fail", "warn", "advisory"].includes(verdict),
    );
  }

  /** One rule's verdict, or undefined if it does not apply to this traffic. */
  verdict(rule) {
    return (this.breaches(rule)[0] ?? this.judge(rule)[0])?.verdict;
  }
}

class Session {
  nextId = 1;

  constructor(traffic, revision, options = {}) {
    Object.assign(this, { traffic, revision, options, modern: eraOf(revision) === "modern" });
  }

  begin() {
    if (this.options.handshake !== false) this.handshake();
    return this;
  }

  handshake({ initialized = true } = {}) {
    const { client = {}, server: capabilities = SERVER_CAPABILITIES } = this.options;
    if (this.modern) {
      const found = {
        supportedVersions: [this.revision],
        capabilities,
        ttlMs: 0,
        cacheScope: "public",
      };
      return this.ask("server/discover", {}, { result: found });
    }
    const protocolVersion = this.revision;
    const answer = { result: { protocolVersion, capabilities, serverInfo: SERVER } };
    this.ask("initialize", { protocolVersion, capabilities: client, clientInfo: CLIENT }, answer);
    if (initialized) this.send(notification("notifications/initialized"));
  }

  /** A request with the next id and, in the modern era, its `_meta`. */
  request(method, params = {}) {
    if (!this.modern) return request(this.nextId++, method, params);
    const meta = {
      [META.version]: this.revision,
      [META.clientInfo]: CLIENT,
      [META.clientCapabilities]: this.options.client ?? {},
    };
    return request(this.nextId++, method, { ...params, _meta: { ...meta, ...params._meta } });
  }

  /**
   * A request and its response. `answer` is `{ result }` or `{ error }`, and may override `id`;
   * a modern result gets its `resultType` and the server's name. Options: `before`, the messages that
   * the server sends first; over HTTP also `headers`, `status` and `answerHeaders`.
   */
  ask(method, params, answer = { result: {} }, options = {}) {
    const sent = this.request(method, params);
    const response = { jsonrpc: "2.0", id: sent.id, ...answer };
    if (this.modern && answer.result) {
      response.result = {
        resultType: "complete",
        _meta: { [META.serverInfo]: SERVER },
        ...answer.result,
      };
    }
    this.roundTrip(sent, response, options);
    return sent;
  }

  roundTrip(sent, response, { before = [], headers }) {
    this.send(sent, { headers });
    for (const message of [...before, response]) this.receive(message);
  }
}

class HttpSession extends Session {
  #stream;
  #begun = this.options.handshake === false;
  sessionId =
    this.modern || this.options.sessionId === null
      ? undefined
      : (this.options.sessionId ??
        `5f0c2b7e-9d41-4c6a-b3e8-${String(this.traffic.now).padStart(12, "0")}`);

  #headers(body, accept) {
    const mirrors = this.modern && typeof body === "object" ? mirrorsOf(body) : [];
    const later = this.#begun && body?.method !== "initialize";
    return {
      Accept: accept,
      "Mcp-Session-Id": later ? this.sessionId : undefined,
      "MCP-Protocol-Version":
        this.modern || (later && has(this.revision, "versionHeader")) ? this.revision : undefined,
      ...Object.fromEntries(mirrors.map(({ name, value }) => [name, value])),
    };
  }

  /** A POST with the right headers, then `headers` over them, and an answer as for `exchange`. */
  post(body, answer, headers) {
    const usual = this.#headers(body, "application/json, text/event-stream");
    const all = listOf({ "Content-Type": "application/json" }, usual, headers);
    return this.traffic.exchange({ url: this.options.url, headers: all, body }, answer);
  }

  get(answer = { events: [], open: true }, headers) {
    const all = listOf(this.#headers(undefined, "text/event-stream"), headers);
    return this.traffic.exchange({ method: "GET", url: this.options.url, headers: all }, answer);
  }

  delete(answer = { status: 200 }, headers) {
    const all = listOf(this.#headers(), headers);
    return this.traffic.exchange({ method: "DELETE", url: this.options.url, headers: all }, answer);
  }

  /** The client sends a message that is accepted with 202. */
  send(message, { headers } = {}) {
    this.post(message, {}, headers);
  }

  /** The server sends a message on the GET stream. */
  receive(message) {
    (this.#stream ??= this.get()).send(message);
  }

  roundTrip(sent, response, { before, headers, status, answerHeaders }) {
    const opens = sent.method === "initialize";
    const content = before ? { events: [...before, response] } : { body: response };
    const extra = { "Mcp-Session-Id": opens ? this.sessionId : undefined, ...answerHeaders };
    this.post(sent, { status, headers: extra, ...content }, headers);
    this.#begun ||= opens;
  }
}

class SseSession extends Session {
  path = `/messages?sessionId=${this.traffic.now}`;
  stream = this.traffic.exchange(
    {
      method: "GET",
      url: new URL("/sse", ENDPOINT).href,
      headers: { Accept: "text/event-stream" },
    },
    { events: [`event: endpoint\ndata: ${this.path}\n\n`], open: true },
  );

  send(body, { headers } = {}) {
    const all = listOf({ "Content-Type": "application/json" }, headers);
    this.traffic.exchange({ url: new URL(this.path, ENDPOINT).href, headers: all, body });
  }

  receive(message) {
    this.stream.send(message);
  }
}

class StdioSession extends Session {
  add = this.traffic.channel();

  constructor(...args) {
    super(...args);
    this.add({ kind: "spawn", command: ["server"] });
  }

  /** The client writes a line. */
  send(message) {
    this.add({ kind: "stdin", text: `${textOf(message)}\n` });
  }

  /** The server writes a line. */
  receive(message) {
    this.add({ kind: "stdout", text: `${textOf(message)}\n` });
  }

  exit({ code = 0, signal = null, eof = true } = {}) {
    if (eof) this.add({ kind: "eof" });
    this.add({ kind: "exit", code: signal ? null : code, signal });
  }
}
