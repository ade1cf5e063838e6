// Traffic that is easy to misjudge, and everything that all the rules together say of it.
import { expect, test } from "vitest";
import { RULES } from "../../src/checks/index.ts";
import { META } from "../../src/spec/names.ts";
import { ENDPOINT, notification, request, result, Traffic } from "../support/traffic.js";

const MODERN = "2026-07-28";
const FOREIGN = { Origin: "http://other.invalid" };
const LISTED = { ttlMs: 0, cacheScope: "public", tools: [] };
const MIRRORING = {
  name: "count",
  inputSchema: { type: "object", properties: { n: { type: "integer", "x-mcp-header": "N" } } },
};

const answersTwice = (first) => (t) => {
  const session = t.http();
  session.receive(request(0, "ping"));
  session.post(result(0), first);
  session.send(result(0));
};

const CASES = {
  "a response is sent again after a 429": [
    answersTwice({ status: 429, headers: { "Retry-After": "0" } }),
  ],
  "a response is sent again after a 202": [answersTwice({}), "fail client/no-stray-response"],
  "a request with two faults is refused for its origin": [
    (t) => {
      const session = t.http(MODERN);
      const headers = { ...FOREIGN, "Mcp-Method": undefined };
      session.post(session.request("tools/list"), { status: 403 }, headers);
    },
    "fail client/mirrored-headers",
  ],
  "a request after DELETE is refused for its origin": [
    (t) => {
      const session = t.http();
      session.delete();
      session.post(session.request("ping"), { status: 403 }, FOREIGN);
    },
  ],
  "a legacy client is in mid-session beside a modern one": [
    (t) => {
      t.http(MODERN);
      t.http("2025-06-18", { handshake: false, sessionId: null }).ask("ping");
    },
  ],
  "a process of both eras asks its legacy session for roots": [
    (t) => {
      const legacy = t.stdio("2025-06-18", { client: { roots: {} } });
      const _meta = {
        [META.version]: MODERN,
        [META.clientCapabilities]: {},
        [META.clientInfo]: { name: "c", version: "1" },
      };
      const complete = {
        resultType: "complete",
        _meta: { [META.serverInfo]: { name: "s", version: "1" } },
      };
      legacy.ask("tools/list", { _meta }, { result: { ...LISTED, ...complete } });
      legacy.receive(request(0, "roots/list"));
      legacy.send(result(0, { roots: [] }));
    },
    "advisory client/probes-first",
  ],
  "one of two clients without session ids answers a request": [
    (t) => {
      const first = t.http("2025-06-18", { sessionId: null });
      const call = first.request("ping");
      const stream = first.post(call, { events: [request(0, "ping")], open: true });
      t.http("2025-06-18", { sessionId: null });
      first.send(result(0));
      stream.send(result(call.id));
      stream.end();
    },
  ],
  "a client's answer to a ping has a member": [
    (t) => {
      const session = t.stdio();
      session.receive(request(0, "ping"));
      session.send(result(0, { ok: true }));
    },
    "warn client/ping-result",
  ],
  "a log line is in Latin-1": [
    (t) => {
      const base64 = Buffer.from("démarré\n", "latin1").toString("base64");
      t.stdio().add({ kind: "stdout", base64 });
    },
    "fail stdio/stdout-only-messages",
  ],
  "Mcp-Method is in Base64": [
    (t) => {
      const session = t.http(MODERN);
      const headers = { "Mcp-Method": `=?base64?${btoa("tools/list")}?=` };
      const error = { code: -32020, message: "No." };
      session.ask("tools/list", {}, { error }, { headers, status: 400 });
    },
    "fail client/mirrored-headers",
  ],
  "a mirrored integer has an exponent": [
    (t) => {
      const session = t.http(MODERN);
      session.ask("tools/list", {}, { result: { ...LISTED, tools: [MIRRORING] } });
      const params = { name: "count", arguments: { n: 1e6 } };
      const headers = { "Mcp-Param-N": "1e+06" };
      session.ask("tools/call", params, { result: { content: [] } }, { headers });
    },
    "warn client/param-headers",
  ],
};

test.for(Object.entries(CASES))("%s", ([, [play, ...expected]]) => {
  const traffic = new Traffic();
  play(traffic);
  expect(traffic.breaches().map(({ verdict, check }) => `${verdict} ${check}`)).toEqual(expected);
});

const verdictOn = (traffic, id) => traffic.judge().find(({ check }) => check === id).verdict;

test("only HTTP+SSE prescribes the type of an event", () => {
  const typed = (id) => `event: response\ndata: ${JSON.stringify(result(id))}\n\n`;
  const [streamable, old] = [new Traffic(), new Traffic()];
  streamable.http("2025-06-18").post(request(9, "ping"), { events: [typed(9)] });
  const session = old.sse();
  session.send(request(9, "ping"));
  session.receive(typed(9));
  expect(verdictOn(streamable, "streams/events-hold-messages")).toBe("warn");
  expect(verdictOn(old, "streams/events-hold-messages")).toBe("fail");
});

test("a POST to a URL that no stream handed out is no pass", () => {
  const traffic = new Traffic();
  const url = new URL("/messages?sessionId=abc", ENDPOINT).href;
  traffic.exchange({ url, body: request(1, "ping") }, { status: 404 });
  expect(verdictOn(traffic, "client/posts-to-endpoint")).toBe("inconclusive");
});

test("a cancellation on a subscription's stream names the subscription", () => {
  const traffic = new Traffic();
  const session = traffic.http(MODERN);
  const notifications = { toolsListChanged: true };
  const listen = session.request("subscriptions/listen", { notifications });
  const _meta = { [META.subscriptionId]: listen.id };
  const events = [
    notification("notifications/subscriptions/acknowledged", { _meta, notifications }),
    notification("notifications/cancelled", { requestId: listen.id }),
  ];
  session.post(listen, { events });
  expect(verdictOn(traffic, "subscriptions/id-carried")).toBe("fail");
});

const verdictOf = (traffic, id) => traffic.verdict(RULES.find((rule) => rule.id === id));

test("a retry that was queued for an ended session does not undo the client's restart", () => {
  const traffic = new Traffic();
  const old = traffic.http("2025-11-25", { sessionId: "old" });
  old.post(old.request("ping"), { status: 404 });
  traffic.http("2025-11-25", { sessionId: "new" });
  traffic.now += 1000;
  old.post(old.request("tools/list"), { status: 404 });
  expect(verdictOf(traffic, "client/restarts-after-404")).toBe("pass");
});

test.for([
  [1, "inconclusive"],
  [2, "fail"],
])("another state in a call with n = %i, after a demand for n = 2", ([n, verdict]) => {
  const traffic = new Traffic();
  const session = traffic.http(MODERN);
  const demand = { result: { resultType: "input_required", requestState: "two" } };
  session.ask("tools/call", { name: "a", arguments: { n: 2 } }, demand);
  session.ask("tools/call", { name: "a", arguments: { n }, requestState: "one" });
  expect(verdictOf(traffic, "client/round-trip-retry")).toBe(verdict);
});

test.for([
  [false, "fail"],
  [true, "skip"],
])("a lost call comes again with its id, and the client started anew: %s", ([anew, verdict]) => {
  const traffic = new Traffic();
  const session = traffic.http(MODERN);
  const call = session.request("tools/call", { name: "a" });
  session.post(call, { events: [], how: "server-closed" });
  if (anew) session.ask("server/discover");
  session.post(call, { body: result(call.id, { resultType: "complete", content: [] }) });
  expect(verdictOf(traffic, "client/reissues-with-new-id")).toBe(verdict);
});

test("a file that hides headers does not show that none was sent twice", () => {
  const traffic = new Traffic({ source: "har", blind: ["headers"] });
  traffic.http();
  expect(verdictOf(traffic, "client/single-headers")).toBe("inconclusive");
});
