// A small MCP client with no SDK under it. It conforms, but for the quirks that it is given.
// Usage: quirky.js <quirk,quirk,…> <url>
import { setMaxListeners } from "node:events";
import { request as httpRequest } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const META = "io.modelcontextprotocol/";
const LEGACY = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
const ANSWERS = {
  ping: {},
  "roots/list": { roots: [{ uri: "file:///project" }] },
  "sampling/createMessage": {
    role: "assistant",
    content: { type: "text", text: "ok" },
    model: "m",
  },
};
const encoded = (value) =>
  /^[!-~]*$/.test(value) ? `${value}` : `=?base64?${Buffer.from(value).toString("base64")}?=`;

export class QuirkyClient {
  #ids = 0;
  #session;
  #stop = new AbortController();
  tools = [];

  constructor(url, quirks = []) {
    this.url = url;
    this.has = (quirk) => quirks.includes(quirk);
    this.modern = this.has("modern");
    this.version = this.modern ? "2026-07-28" : "2025-11-25";
    this.info = { name: "quirky", version: "1" };
    this.capabilities = this.has("bare") ? {} : { roots: {}, sampling: {}, elicitation: {} };
    if (this.has("tasks")) this.capabilities.extensions = { [`${META}tasks`]: {} };
    /** Called with the kind of a list that has changed. */
    this.onChange = (kind) => this.list(kind);
    setMaxListeners(0, this.#stop.signal);
  }

  get closed() {
    return this.#stop.signal.aborted;
  }

  close() {
    this.#stop.abort();
  }

  deleteSession() {
    return this.#http("DELETE", {});
  }

  async connect() {
    if (this.modern) await this.#discover();
    if (!this.modern) return this.#initialize();
    if (this.has("no-stream")) return;
    const notifications = { toolsListChanged: true, promptsListChanged: true };
    notifications.resourcesListChanged = true;
    this.request("subscriptions/listen", { notifications }).catch(() => {});
  }

  async list(kind) {
    const items = [];
    let cursor;
    do {
      const page = await this.request(`${kind}/list`, { cursor });
      items.push(...page[kind]);
      cursor = page.nextCursor;
    } while (cursor !== undefined && !this.has("one-page"));
    if (kind !== "tools") return;
    const valid = (tool) => mirrored(tool).every(([, name]) => !name.includes(" "));
    this.tools = items.filter((tool) => valid(tool) || this.has("keeps-invalid-tool"));
    for (const { inputSchema, icons = [] } of this.tools) {
      const ref = inputSchema.properties.word?.$ref;
      if (ref && this.has("fetches-refs")) await fetch(ref);
      const headers = this.has("sends-cookie") ? { cookie: "sid=4f9a7c21e0b85d36" } : {};
      for (const { src } of this.has("fetches-icons") ? icons : []) await fetch(src, { headers });
    }
  }

  #resultFor({ method, params }) {
    if (method !== "elicitation/create") return ANSWERS[method];
    const content = this.has("no-defaults") ? {} : defaultsOf(params.requestedSchema);
    return { action: "accept", content };
  }

  async call(tool, signal) {
    const args = defaultsOf(tool.inputSchema);
    const dropped = this.has("draft-07") ? "prefixItems" : undefined;
    if ("schema_as_json" in args) {
      args.schema_as_json = JSON.stringify(tool.inputSchema, (key, value) =>
        key === dropped ? undefined : value,
      );
    }
    const _meta = this.has("no-progress") ? {} : { progressToken: `p${this.#ids}` };
    const headers = { "mcp-name": tool.name };
    for (const [key, name] of mirrored(tool)) {
      if (args[key] !== undefined) headers[`mcp-param-${name}`] = encoded(args[key]);
    }
    for (let more = {}; ;) {
      const params = { name: tool.name, arguments: args, _meta: { ..._meta }, ...more };
      const result = await this.request("tools/call", params, { headers, signal });
      if (result.resultType === "task" && !this.has("drops-tasks")) return this.#follow(result);
      if (result.resultType !== "input_required") return result;
      const asked = Object.entries(result.inputRequests);
      const answers = asked.map(([key, request]) => [key, this.#resultFor(request)]);
      const inputResponses = Object.fromEntries(this.has("declares-only") ? [] : answers);
      more = { requestState: result.requestState, inputResponses };
    }
  }

  async #follow({ taskId, pollIntervalMs }) {
    const options = { headers: { "mcp-name": taskId } };
    for (; ; await sleep(pollIntervalMs)) {
      const { result, inputRequests } = await this.request("tasks/get", { taskId }, options);
      if (result || (inputRequests && this.has("declares-only"))) return result;
      const asked = Object.entries(inputRequests ?? {});
      const inputResponses = Object.fromEntries(
        asked.map(([key, request]) => [key, this.#resultFor(request)]),
      );
      if (inputRequests) await this.request("tasks/update", { taskId, inputResponses }, options);
    }
  }

  async callAll() {
    for (const tool of this.tools) {
      const slow = tool.name === "probe_cancel";
      const requestId = this.#ids + 1;
      await this.call(tool, slow ? AbortSignal.timeout(500) : undefined).catch(async (error) => {
        if (!slow) throw error;
        if (this.modern || this.has("hangs-up")) return;
        await this.#post({ method: "notifications/cancelled", params: { requestId } });
      });
    }
  }

  async request(method, params = {}, options = {}) {
    if (this.modern) {
      params._meta = {
        ...params._meta,
        [`${META}protocolVersion`]: this.version,
        [`${META}clientInfo`]: this.info,
        [`${META}clientCapabilities`]: this.capabilities,
      };
    }
    const headers = this.modern ? { "mcp-method": method, ...options.headers } : {};
    const { status, response } = await this.#post(
      { id: ++this.#ids, method, params },
      headers,
      options.signal,
    );
    if (status === 429) await sleep(this.has("impatient") ? 0 : 1000);
    else if (status === 404 && this.#session && !this.has("dies-with-session"))
      await this.#initialize();
    else if (response?.result) return this.#checked(response.result);
    else throw Object.assign(new Error(`${method} got ${status}`), response?.error);
    return this.request(method, params, options);
  }

  #checked(result) {
    const vendor = Object.keys(result._meta ?? {}).some((key) => !key.startsWith(META));
    if (vendor && this.has("strict-meta")) throw new Error("unknown _meta key");
    if (result.servedBy && this.has("strict-results")) throw new Error("unknown member");
    return result;
  }

  async #discover() {
    try {
      await this.request("server/discover");
    } catch (error) {
      const refused = error.code === -32022;
      if (this.has("modern-only") || (refused && this.has("no-downgrade"))) throw error;
      if (!refused && error.code !== -32601 && this.has("one-code")) throw error;
      this.modern = false;
      this.version = error.data?.supported[0] ?? "2025-11-25";
    }
  }

  async #initialize() {
    this.#session = undefined;
    const { capabilities, info: clientInfo, version: protocolVersion } = this;
    const result = await this.request("initialize", { protocolVersion, capabilities, clientInfo });
    this.version = result.protocolVersion;
    if (!LEGACY.includes(this.version) && !this.has("any-version"))
      throw new Error("unknown version");
    const { status } = await this.#post({ method: "notifications/initialized" });
    if (status !== 202) throw new Error(`initialized got ${status}`);
    if (!this.has("no-stream")) this.#http("GET", {}).catch(() => {});
  }

  #post(message, headers = {}, signal) {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    return this.#http("POST", { "content-type": "application/json", ...headers }, body, signal);
  }

  async #http(method, own, body, signal) {
    const headers = { accept: "application/json, text/event-stream", ...own };
    if (this.#session) headers["mcp-session-id"] = this.#session;
    if (this.#session || this.modern) headers["mcp-protocol-version"] = this.version;
    const answer = await new Promise((resolve, reject) => {
      const sent = httpRequest(
        this.url,
        { method, headers, signal: signal ?? this.#stop.signal },
        resolve,
      );
      sent.on("error", reject).end(body);
    });
    const spelt = answer.rawHeaders.includes("Mcp-Session-Id") || !this.has("exact-case");
    if (spelt) this.#session ??= answer.headers["mcp-session-id"];
    const type = answer.headers["content-type"] ?? "";
    const streamed = type.split(";")[0] === "text/event-stream";
    const asStream = this.has("sse-only") || (streamed && !(this.has("json-only") && body));
    let text = "";
    let response;
    const seen = {};
    for await (const piece of answer.setEncoding("utf8")) {
      text += piece;
      if (!this.has("lf-only")) text = text.replaceAll("\r\n", "\n");
      if (this.has("small-buffer") && text.length > 65_536) throw new Error("line too long");
      const events = asStream ? text.split("\n\n") : [];
      text = events.pop() ?? text;
      for (const event of events) {
        for (const [, field, value] of event.matchAll(/^(id|retry): ?(.*)$/gm)) seen[field] = value;
        response = this.#onEvent(event) ?? response;
      }
    }
    if (!response && seen.retry && !this.has("never-resumes")) {
      await sleep(this.has("resumes-at-once") ? 0 : Number(seen.retry));
      return this.#http("GET", { "last-event-id": seen.id });
    }
    if (!asStream && text) response = JSON.parse(text);
    return { status: answer.statusCode, response };
  }

  #onEvent(event) {
    if (this.has("no-comments") && /^:/m.test(event)) throw new Error("unknown line");
    const lines = [...event.matchAll(/^data: ?(.*)$/gm)].map(([, line]) => line);
    const data = lines.join("\n");
    if (this.has("named-only") && !/^event: ?message$/m.test(event)) return undefined;
    if (lines.length === 0 || (data === "" && !this.has("no-priming"))) return undefined;
    const message = JSON.parse(data);
    if (!message.method) return message;
    const kind = /^notifications\/(\w+)\/list_changed$/.exec(message.method)?.[1];
    const work = kind ? !this.has("deaf") && this.onChange(kind) : this.#answer(message);
    Promise.resolve(work).catch(() => {});
    return undefined;
  }

  #answer({ id, method, params }) {
    if (id === undefined || (method === "ping" && this.has("no-pong"))) return undefined;
    if (typeof id === "string" && this.has("number-ids")) return undefined;
    const known = method === "ping" ? !this.has("refuses-pings") : !this.has("declares-only");
    const error = { code: -32601, message: "Method not found" };
    return this.#post(known ? { id, result: this.#resultFor({ method, params }) } : { id, error });
  }
}

function defaultsOf({ properties }) {
  return Object.fromEntries(Object.entries(properties).map(([key, one]) => [key, one.default]));
}

function mirrored({ inputSchema }) {
  const properties = Object.entries(inputSchema.properties ?? {});
  return properties
    .map(([key, schema]) => [key, schema["x-mcp-header"]])
    .filter(([, name]) => name);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const client = new QuirkyClient(process.argv[3], process.argv[2].split(","));
  await client.connect();
  if (!client.has("lazy")) {
    for (const kind of ["tools", "prompts", "resources"]) await client.list(kind);
    if (client.has("thinks")) await sleep(9000);
    await client.callAll();
  }
  while (client.has("loops")) await client.call(client.tools[2]).then(() => sleep(50));
  if (client.has("deletes")) await client.deleteSession();
  if (client.has("leaves")) client.close();
  else setInterval(() => {}, 60_000);
}
