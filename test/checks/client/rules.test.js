import { describe, expect, it } from "vitest";
import { META } from "../../../src/spec/names.ts";
import { REVISIONS } from "../../../src/spec/revisions.ts";
import { ENDPOINT, error, notification, request, result, Traffic } from "../../support/traffic.js";
import { clientRules } from "../sets.js";

const MODERN = "2026-07-28";
const bare = { handshake: false };
const ok = { result: {} };
const refused = (code, data) => ({ error: { code, message: "No.", data } });
const initialized = notification("notifications/initialized");
const hello = {
  protocolVersion: "2025-03-26",
  capabilities: {},
  clientInfo: { name: "c", version: "1" },
};
const withHeaders = (revision, headers) => (t) =>
  t.http(revision).ask("tools/list", {}, ok, { headers });
const gone = (session, headers) =>
  session.ask("ping", {}, refused(-32001), { status: 404, headers });

function regional(t, name = "Region") {
  const session = t.http(MODERN);
  const properties = { region: { type: ["string", "integer"], "x-mcp-header": name } };
  session.ask(
    "tools/list",
    {},
    { result: { tools: [{ name: "find", inputSchema: { properties } }] } },
  );
  const call = (region, sent, ...rest) =>
    session.ask("tools/call", { name: "find", arguments: { region } }, rest[0] ?? ok, {
      headers: { "Mcp-Param-Region": sent },
    });
  return Object.assign(call, { session });
}

function asked(t, demand = { requestState: "s1", inputRequests: { a: {}, b: {} } }) {
  const session = t.stdio(MODERN);
  session.ask(
    "tools/call",
    { name: "quote" },
    { result: { resultType: "input_required", ...demand } },
  );
  return Object.assign((params) => session.ask("tools/call", { name: "quote", ...params }), {
    session,
  });
}
const inputResponses = { a: {}, b: {} };

/** A call whose stream the server closes before the response. */
function broken(session, events, annotations) {
  session.ask("tools/list", {}, { result: { tools: [{ name: "pay", annotations }] } });
  const call = session.request("tools/call", { name: "pay" });
  session.post(call, { events, how: "server-closed" });
  return call;
}

function resumed(t, waitMs) {
  const session = t.http();
  broken(session, ["id: e1\nretry: 1000\ndata:\n\n"]);
  t.now += waitMs;
  session.get(undefined, { "Last-Event-ID": "e1" });
}

function probedThenLegacy(t) {
  const session = t.stdio(MODERN, bare);
  session.ask("server/discover", {}, refused(-32601));
  Object.assign(session, { modern: false, revision: "2025-11-25" }).handshake();
  session.ask("ping");
  return session;
}

function versionRefused(t, supported = [MODERN]) {
  const session = t.http(MODERN, bare);
  session.ask(
    "tools/list",
    { _meta: { [META.version]: "2031-01-01" } },
    refused(-32022, { supported }),
    { status: 400 },
  );
  return session;
}

// Each row: the check, its verdict, the traffic. No other of the client's rules may be broken.
const BREACHES = [
  ["initialize-first", "fail", (t) => t.stdio("2025-11-25", bare).ask("tools/list")],
  ["initialize-first", "fail", (t) => t.sse("2024-11-05", bare).ask("tools/list")],
  [
    "initialize-params",
    "fail",
    (t) =>
      t
        .stdio("2025-11-25", bare)
        .ask("initialize", { ...hello, clientInfo: undefined }, refused(-32602)),
  ],
  [
    "initialize-alone",
    "fail",
    (t) => t.stdio("2025-03-26", bare).send([request(1, "initialize", hello)]),
  ],
  [
    "waits-for-initialize",
    "warn",
    (t) => {
      const session = t.stdio("2025-03-26", bare);
      [request(1, "initialize", hello), initialized, request(2, "tools/list")].forEach((m) =>
        session.send(m),
      );
    },
  ],
  [
    "initialized-sent",
    "fail",
    (t) => {
      const session = t.http("2025-06-18", bare);
      session.handshake({ initialized: false });
      session.ask("tools/list");
    },
  ],
  [
    "initialized-sent",
    "warn",
    (t) => {
      const session = t.http("2025-06-18", bare);
      session.handshake({ initialized: false });
      session.ask("tools/list");
      session.send(initialized);
    },
  ],
  [
    "initialize-not-cancelled",
    "fail",
    (t) => t.stdio().send(notification("notifications/cancelled", { requestId: 1 })),
  ],
  [
    "declared-capabilities",
    "fail",
    (t) => t.http("2025-06-18", { server: { tools: {} } }).ask("prompts/list"),
  ],
  [
    "declared-capabilities",
    "warn",
    (t) => t.http("2025-03-26", { server: { resources: {} } }).ask("resources/subscribe"),
  ],
  [
    "declared-capabilities",
    "fail",
    (t) => t.stdio().send(notification("notifications/roots/list_changed")),
  ],
  ["negotiated-version", "warn", (t) => t.stdio("2025-06-18").ask("tasks/list")],
  [
    "ping-result",
    "fail",
    (t) => {
      const session = t.http();
      session.receive(request(1, "ping"));
      session.send(error(1, -32601));
    },
  ],
  ["unique-ids", "fail", (t) => Object.assign(t.http(), { nextId: 1 }).ask("ping")],
  [
    "ids-in-flight",
    "fail",
    (t) => {
      const session = t.stdio(MODERN);
      Array(2)
        .fill(session.request("tools/list"))
        .forEach((m) => session.send(m));
    },
  ],
  ["no-responses", "fail", (t) => t.stdio(MODERN).send(result(4))],
  ["accept-header", "fail", withHeaders("2025-03-26", { Accept: "application/json" })],
  ["accept-header", "fail", withHeaders(MODERN, { Accept: undefined })],
  ["accept-header", "warn", withHeaders("2025-11-25", { Accept: "*/*" })],
  ["get-accept", "fail", (t) => t.http().get({ status: 406 }, { Accept: "application/json" })],
  ["post-body", "fail", (t) => t.http("2025-06-18").post([request(7, "ping")], { status: 400 })],
  [
    "post-body",
    "fail",
    (t) => t.http("2025-03-26").post([request(7, "ping"), result(1)], { status: 400 }),
  ],
  ["post-body", "fail", (t) => t.http().post("{oops", { status: 400 })],
  ["content-type", "warn", withHeaders("2025-11-25", { "Content-Type": "text/plain" })],
  ["single-headers", "fail", withHeaders("2025-11-25", { "mcp-protocol-version": "2025-11-25" })],
  [
    "posts-to-endpoint",
    "fail",
    (t) =>
      Object.assign(t.sse(), { path: "/messages" }).send(notification("notifications/x"), {
        headers: { Accept: "application/json, text/event-stream" },
      }),
  ],
  ["session-id-sent", "fail", withHeaders("2025-03-26", { "Mcp-Session-Id": undefined })],
  [
    "session-id-sent",
    "warn",
    withHeaders("2025-11-25", { "Mcp-Session-Id": undefined, "X-Forwarded-For": "192.0.2.1" }),
  ],
  ["version-header", "fail", withHeaders("2025-06-18", { "MCP-Protocol-Version": undefined })],
  ["version-header", "warn", withHeaders("2025-06-18", { "MCP-Protocol-Version": "2025-11-25" })],
  ["version-header", "fail", withHeaders(MODERN, { "MCP-Protocol-Version": "2025-11-25" })],
  [
    "restarts-after-404",
    "fail",
    (t) =>
      Array(3)
        .fill(t.http())
        .forEach((session) => gone(session)),
  ],
  [
    "restarts-after-404",
    "warn",
    (t) =>
      Array(2)
        .fill(t.http())
        .forEach((session) => gone(session)),
  ],
  [
    "restarts-after-404",
    "fail",
    (t) => {
      const session = t.http();
      gone(session);
      session.ask("initialize", hello, refused(-32001), {
        status: 404,
        headers: { "Mcp-Session-Id": session.sessionId },
      });
    },
  ],
  ["closes-input-first", "advisory", (t) => t.stdio().exit({ signal: "SIGTERM", eof: false })],
  ["retry-respected", "fail", (t) => resumed(t, 100)],
  ["resumes-by-get", "warn", withHeaders("2025-11-25", { "Last-Event-ID": "e1" })],
  [
    "resumes-by-get",
    "warn",
    (t) => {
      const session = t.http();
      session.send(broken(session, ["id: e1\ndata:\n\n"], { readOnlyHint: true }));
    },
  ],
  [
    "reissues-with-new-id",
    "fail",
    (t) => {
      const session = t.http(MODERN);
      session.send(broken(session, [], { idempotentHint: true }));
    },
  ],
  [
    "no-blind-resend",
    "warn",
    (t) => {
      const session = t.http();
      session.send(broken(session, []));
    },
  ],
  [
    "request-meta",
    "fail",
    (t) => t.http(MODERN).ask("tools/list", { _meta: { [META.clientCapabilities]: undefined } }),
  ],
  [
    "names-itself",
    "warn",
    (t) => t.stdio(MODERN).ask("tools/list", { _meta: { [META.clientInfo]: undefined } }),
  ],
  ["mirrored-headers", "fail", withHeaders(MODERN, { "Mcp-Method": undefined })],
  [
    "mirrored-headers",
    "fail",
    (t) => t.http(MODERN).ask("prompts/get", { name: "é" }, ok, { headers: { "Mcp-Name": "é" } }),
  ],
  ["param-headers", "fail", (t) => regional(t)("eu", undefined)],
  ["param-headers", "fail", (t) => regional(t)("eu", "us")],
  ["param-headers", "fail", (t) => regional(t)(null, "null")],
  ["param-headers", "fail", (t) => regional(t)(2 ** 60, String(2 ** 60))],
  ["drops-invalid-tools", "warn", (t) => regional(t, "two words")("eu", undefined)],
  [
    "relists-on-mismatch",
    "warn",
    (t) =>
      Array(2)
        .fill(regional(t))
        .forEach((call) => call("eu", "eu", refused(-32020))),
  ],
  [
    "retries-supported-version",
    "warn",
    (t) => versionRefused(t).ask("tools/list", { _meta: { [META.version]: "2031-01-01" } }),
  ],
  ["stays-modern", "warn", (t) => (versionRefused(t), t.http())],
  ["probes-first", "advisory", (t) => t.stdio(MODERN, bare).ask("tools/list")],
  [
    "remembers-era",
    "warn",
    (t) =>
      Object.assign(probedThenLegacy(t), { modern: true, revision: MODERN }).ask(
        "server/discover",
        {},
        refused(-32601),
      ),
  ],
  ["round-trip-retry", "fail", (t) => asked(t)({ requestState: "S1", inputResponses })],
  ["round-trip-retry", "fail", (t) => asked(t)({ inputResponses })],
  ["round-trip-retry", "fail", (t) => asked(t)({ requestState: "s1" })],
  ["round-trip-retry", "warn", (t) => asked(t)({ requestState: "s1", inputResponses: { a: {} } })],
  [
    "round-trip-retry",
    "fail",
    (t) => asked(t, { inputRequests: { a: {} } })({ requestState: "x", inputResponses }),
  ],
  ["round-trip-retry", "fail", (t) => asked(t)({ name: "other", requestState: "s1" })],
  [
    "round-trip-retry",
    "fail",
    (t) => {
      const retry = asked(t);
      retry.session.nextId--;
      retry({ requestState: "s1", inputResponses });
    },
  ],
];

const INNOCENT = {
  "a resumption after the wait": (t) => resumed(t, 990),
  "a restart after 404": (t) => (gone(t.http()), t.http().ask("ping")),
  "requests that crossed the 404": (t) => {
    const session = t.http();
    const from = t.frames.length;
    for (let count = 0; count < 3; count++) gone(session);
    const early = t.frames
      .splice(from)
      .sort((a, b) => (b.kind === "request") - (a.kind === "request"));
    t.frames.push(...early.map((frame) => ({ ...frame, at: ++t.now })));
  },
  "a 404 to the GET": (t) => {
    const session = t.http();
    session.get({ status: 404 });
    session.ask("ping");
  },
  "the same id after a 401 and a redirect": (t) => {
    const session = t.http();
    for (const status of [401, 307, 202]) session.post(request(9, "ping"), { status });
  },
  "two clients of a server without sessions": (t) => {
    const pair = [0, 1].map(() => t.http("2025-11-25", { sessionId: null, handshake: false }));
    for (const session of pair) session.handshake({ initialized: false });
    for (const session of pair) session.send(initialized);
    for (const session of pair) session.ask("ping");
  },
  "a page from which CORS hides the session id": (t) => {
    const session = t.http("2025-03-26", bare);
    const answerHeaders = { "Access-Control-Allow-Origin": "*" };
    session.ask(
      "initialize",
      hello,
      { result: hello },
      { headers: { Origin: "http://localhost:1" }, answerHeaders },
    );
    session.send(initialized, { headers: { "Mcp-Session-Id": undefined } });
  },
  "a monitor's GET": (t) => (
    t.http(),
    t.exchange({ method: "GET", url: ENDPOINT }, { status: 405 })
  ),
  "a capture that starts mid-session": (t) =>
    REVISIONS.slice(1).forEach((revision) => t.http(revision, bare).ask("prompts/list")),
  "a probe and then a fallback": probedThenLegacy,
  "a fallback to a version that was offered": (t) => (versionRefused(t, ["2025-11-25"]), t.http()),
  "a retry in a version that was offered": (t) => versionRefused(t).ask("tools/list"),
  "encoded, numeric and omitted params": (t) => {
    const call = regional(t);
    call("é", "=?base64?w6k=?=");
    call(42, "42.0");
    call(null, undefined);
  },
  "a faithful retry": (t) => asked(t)({ requestState: "s1", inputResponses }),
  "a fresh call instead of a retry": (t) => asked(t)({}),
  "a lost request under a new id": (t) => {
    const session = t.http(MODERN);
    session.send({ ...broken(session, []), id: 99 });
  },
  "a modern id used again once answered": (t) =>
    Object.assign(t.stdio(MODERN), { nextId: 1 }).ask("tools/list"),
  "completion before it had a capability": (t) =>
    t.stdio("2024-11-05", { server: {} }).ask("completion/complete"),
};

function breachesOf(play, options) {
  const traffic = new Traffic(options);
  play(traffic);
  return traffic.breaches(clientRules).map(({ check, verdict }) => `${check} ${verdict}`);
}

it.each(BREACHES)("client/%s: %s (%#)", (id, verdict, play) => {
  expect(breachesOf(play)).toEqual([`client/${id} ${verdict}`]);
});

it("has a breach for every rule", () => {
  expect(new Set(BREACHES.map(([id]) => `client/${id}`))).toEqual(
    new Set(clientRules.map(({ id }) => id)),
  );
});

it.each(Object.entries(INNOCENT))("accuses no one for %s", (_, play) => {
  expect(breachesOf(play)).toEqual([]);
});

it.each(REVISIONS)("passes a conforming %s client on every transport", (revision) => {
  const traffic = new Traffic();
  for (const transport of ["stdio", revision === "2024-11-05" ? "sse" : "http"])
    traffic[transport](revision).ask("tools/list");
  const verdicts = new Set(traffic.judge(clientRules).map(({ verdict }) => verdict));
  expect(verdicts).toEqual(new Set(["pass", "skip"]));
});

describe("what the file does not show", () => {
  it("is no violation when headers are stripped", () => {
    expect(
      breachesOf(withHeaders("2025-11-25", { Accept: undefined }), { blind: ["headers"] }),
    ).toEqual([]);
  });

  it("is no violation when times are rough", () => {
    expect(breachesOf((t) => resumed(t, 0), { blind: ["timing"] })).toEqual([]);
  });

  it("is no violation when a body is missing or cut", () => {
    const play = (t) => {
      const session = t.http("2025-11-25", bare);
      session.handshake({ initialized: false });
      session.post(undefined);
      session.post('{"jsonrpc":"2.0","id":8,"met');
      session.ask("tools/list");
    };
    expect(breachesOf(play, { source: "har" })).toEqual([]);
  });
});

it.each([
  [1, []],
  [2, ["client/param-headers fail"]],
])(
  "after a change of the tools, %i calls without their Mcp-Param header give %j",
  (calls, found) => {
    const play = (t) => {
      const call = regional(t);
      const change = { jsonrpc: "2.0", method: "notifications/tools/list_changed" };
      call.session.ask("prompts/list", {}, { result: { prompts: [] } }, { before: [change] });
      for (let made = 0; made < calls; made++) call("eu", undefined);
    };
    expect(breachesOf(play)).toEqual(found);
  },
);
