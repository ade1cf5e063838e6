import { describe, expect, test } from "vitest";
import { META } from "../../src/spec/names.ts";
import { ENDPOINT, error, notification, request, result, Traffic } from "../support/traffic.js";
import { cases } from "./cases.js";
import { protocolRules } from "./sets.js";

const ping = (id) => request(id, "ping");
const said =
  (...script) =>
  (s) =>
    script.forEach(([who, message]) => (who === ">" ? s.send(message) : s.receive(message)));
const posted = (body, answer) => (s) => s.post(body, answer);
const answered = (answer, options) => (s) => s.ask("tools/list", {}, answer, options);
const withMeta = (_meta) => answered({ result: { _meta: { [META.serverInfo]: {}, ..._meta } } });
const failing = (code, data) => ({ error: { code, message: "No.", data } });

describe("the envelope", () =>
  cases([
    ["a sound exchange", "stdio", answered(), []],
    [
      "a result of null",
      "http",
      posted(ping(7), { body: result(7, null) }),
      ["fail jsonrpc/envelope"],
    ],
    [
      "a response with neither member",
      "http",
      posted(ping(7), { body: { jsonrpc: "2.0", id: 7 } }),
      ["fail jsonrpc/envelope"],
    ],
    ["an error code as a string", "stdio", answered(failing("E_NO")), ["fail jsonrpc/envelope"]],
    [
      "an error without a message",
      "stdio",
      answered({ error: { code: 1 } }),
      ["fail jsonrpc/envelope"],
    ],
    [
      "a notification with a null id",
      "stdio",
      said(["<", request(null, "notifications/message", {})]),
      ["fail jsonrpc/envelope"],
    ],
    [
      "a client's params as an array",
      "stdio",
      said([">", request(7, "ping", [])]),
      ["fail client/envelope"],
    ],
    ["a client's fractional id", "stdio", said([">", ping(1.5)]), ["fail client/envelope"]],
    [
      "a gateway's error that has an id",
      "http",
      posted(ping(7), { status: 404, body: { id: "a1", error: "Not found" } }),
      [],
    ],
    [
      "a batch in its own revision",
      "stdio 2025-03-26",
      said([">", [ping(7)]], ["<", [result(7)]]),
      [],
    ],
    [
      "a batch in a later one",
      "stdio",
      said([">", ping(7)], ["<", [result(7)]]),
      ["fail jsonrpc/no-batches-sent"],
    ],
  ]));

describe("ids", () =>
  cases([
    [
      "a string that comes back as a number",
      "http",
      posted(ping("7"), { body: result(7) }),
      ["fail jsonrpc/id-echoed"],
    ],
    [
      "the same on stdio, among other requests",
      "stdio",
      said([">", ping("7")], [">", ping(8)], ["<", result(7)], ["<", result(8)]),
      ["fail jsonrpc/id-echoed"],
    ],
    [
      "answers out of order",
      "stdio",
      said([">", ping(7)], [">", ping(8)], ["<", result(8)], ["<", result(7)]),
      [],
    ],
    [
      "an invented id on a refusal",
      "http",
      posted(ping(7), { status: 400, body: error("server-error", -32600) }),
      ["fail jsonrpc/id-echoed"],
    ],
    [
      "an invented id for unreadable input",
      "http",
      posted("{", { status: 400, body: error(0, -32700) }),
      ["fail jsonrpc/id-echoed"],
    ],
    [
      "a null id on a refusal",
      "http",
      posted(ping(7), { status: 400, body: error(null, -32000) }),
      [],
    ],
    [
      "the same over HTTP+SSE",
      "sse",
      (s, traffic) =>
        traffic.exchange(
          { url: new URL(s.path, ENDPOINT).href, body: ping(7) },
          { status: 403, body: error(undefined, -32600) },
        ),
      [],
    ],
    [
      "a null id on an ordinary error",
      "http",
      posted(ping(7), { body: error(null, -32601) }),
      ["fail jsonrpc/id-echoed"],
    ],
    [
      "the same on stdio",
      "stdio",
      said([">", ping(7)], ["<", error(null, -32601)]),
      ["fail jsonrpc/id-echoed"],
    ],
    [
      "a null id for a line that is no JSON",
      "stdio",
      said([">", "{oops"], ["<", error(null, -32700)]),
      ["fail client/stdin-only-messages"],
    ],
    [
      "the id of a malformed request",
      "stdio",
      said([">", '{"jsonrpc":"2.0","id":9}'], ["<", error(9, -32600)]),
      ["fail client/stdin-only-messages"],
    ],
    [
      "an answer to a notification, ahead of a request's",
      "stdio",
      said([">", ping(7)], ["<", error(null, -32601)], ["<", result(7)]),
      ["fail jsonrpc/no-stray-response"],
    ],
    [
      "a second response",
      "stdio",
      said([">", ping(7)], ["<", result(7)], ["<", result(7)]),
      ["fail jsonrpc/no-stray-response"],
    ],
    [
      "a client that changes an id's type",
      "http",
      said(["<", ping(5)], [">", result("5")]),
      ["fail client/id-echoed"],
    ],
    [
      "a client that answers twice",
      "stdio",
      said(["<", ping(5)], [">", result(5)], [">", result(5)]),
      ["fail client/no-stray-response"],
    ],
    [
      "both sides using the same id",
      "stdio",
      said([">", ping(5)], ["<", ping(5)], [">", result(5)], ["<", result(5)]),
      [],
    ],
    ["a request met with 202", "http", posted(ping(7), {}), ["fail http/answer-type"]],
    [
      "a body that the client cut off",
      "http",
      posted(ping(7), { body: '{"jsonrpc', how: "client-closed" }),
      [],
    ],
    [
      "a crash with a request open",
      "stdio",
      (s) => (s.send(ping(7)), s.exit({ code: 1, eof: false })),
      ["warn jsonrpc/request-answered"],
    ],
    ["an exit after the input's end", "stdio", (s) => (s.send(ping(7)), s.exit()), []],
  ]));

describe("stdio lines", () => {
  cases([
    [
      "a client's pretty-printed message",
      "stdio",
      said([">", JSON.stringify(ping(7), null, 2)]),
      ["fail client/one-line"],
    ],
    [
      "a client's Latin-1",
      "stdio",
      (s) =>
        s.add({
          kind: "stdin",
          base64: Buffer.from(`${JSON.stringify(ping("é"))}\n`, "latin1").toString("base64"),
        }),
      ["fail client/utf-8"],
    ],
    ["CRLF", "stdio", said([">", ping(7)], ["<", `${JSON.stringify(result(7))}\r`]), []],
    ["a blank line", "stdio", said(["<", ""]), ["advisory stdio/no-blank-lines"]],
    [
      "a response without jsonrpc, which is one cause",
      "stdio",
      said([">", ping(7)], ["<", { id: 7, result: {} }]),
      ["fail stdio/stdout-only-messages"],
    ],
  ]);

  test.each([
    ["Server ready", /stderr/],
    ['{"level":"info"}', /point the logger/],
    ['{"jsonrpc":"2.0","id":1}', /undefined result/],
    ["Content-Length: 40\r", /Language Server/],
    [`Working…${JSON.stringify(result(1))}`, /End each message/],
  ])("the line %s gets advice of its own", (line, advice) => {
    const traffic = new Traffic();
    traffic.stdio().receive(line);
    const found = traffic
      .breaches(protocolRules)
      .find(({ check }) => check === "stdio/stdout-only-messages");
    expect(found).toMatchObject({ verdict: "fail", fix: expect.stringMatching(advice) });
  });
});

const extending = (key) => (s) =>
  s.ask("tools/list", { _meta: { [META.clientCapabilities]: { extensions: { [key]: {} } } } });

describe("_meta", () =>
  cases([
    [
      "keys that are allowed",
      "stdio",
      withMeta({ "vendor/a.b_c-d": 1, plain: 1, "com.example/": 1, "io.dev/x": 1 }),
      [],
    ],
    ["two slashes", "stdio", withMeta({ "a/b/c": 1 }), ["fail meta/key-format"]],
    [
      "a key on a listed tool",
      "stdio",
      answered({ result: { tools: [{ _meta: { _own: 1 } }] } }),
      ["fail meta/key-format"],
    ],
    [
      "_meta in a tool's own data",
      "stdio",
      answered({ result: { structuredContent: { _meta: { _own: 1 } } } }),
      [],
    ],
    ["any key before the format was laid down", "stdio 2025-03-26", withMeta({ _own: 1 }), []],
    ["a forward domain", "stdio", withMeta({ "example.com/x": 1 }), ["warn meta/key-format"]],
    ["the same before that was asked", "stdio 2025-06-18", withMeta({ "example.com/x": 1 }), []],
    [
      "a client's key",
      "stdio",
      (s) => s.ask("ping", { _meta: { "-x": 1 } }),
      ["fail client/meta-key-format"],
    ],
    [
      "a client's extension without a prefix",
      "stdio 2026-07-28",
      extending("ui"),
      ["fail client/extension-keys"],
    ],
    [
      "one with a forward domain",
      "stdio 2026-07-28",
      extending("example.com/ui"),
      ["warn client/extension-keys"],
    ],
    [
      "a sound traceparent",
      "stdio 2026-07-28",
      withMeta({ traceparent: `00-${"a".repeat(32)}-${"b".repeat(16)}-01`, baggage: "a=1, b=2;p" }),
      [],
    ],
    [
      "a client's baggage as an object",
      "stdio 2026-07-28",
      (s) => s.ask("tools/list", { _meta: { baggage: {} } }),
      ["fail client/trace-context"],
    ],
  ]));

describe("modern results and errors", () =>
  cases([
    [
      "an unknown result type",
      "stdio 2026-07-28",
      answered({ result: { resultType: "later" } }),
      ["fail jsonrpc/result-type"],
    ],
    [
      "one that an extension may have added",
      "stdio 2026-07-28",
      (s) =>
        s.ask(
          "tools/call",
          { _meta: { [META.clientCapabilities]: { extensions: { "com.example/x": {} } } } },
          { result: { resultType: "later" } },
        ),
      [],
    ],
    ["a retired code", "stdio 2026-07-28", answered(failing(-32002)), ["fail jsonrpc/error-codes"]],
    ["the same in its own time", "stdio", answered(failing(-32002)), []],
    ["a legacy code", "stdio 2026-07-28", answered(failing(-32000)), ["warn jsonrpc/error-codes"]],
    ["an application's code", "stdio 2026-07-28", answered(failing(4001)), []],
    [
      "-32021 with status 200",
      "http 2026-07-28",
      answered(failing(-32021, { requiredCapabilities: {} })),
      ["fail meta/missing-capability-error"],
    ],
    [
      "-32021 with status 400",
      "http 2026-07-28",
      answered(failing(-32021, { requiredCapabilities: {} }), { status: 400 }),
      [],
    ],
    [
      "input asked for in a list",
      "stdio 2026-07-28",
      answered({ result: { resultType: "input_required", requestState: "s" } }),
      ["fail round-trips/input-required-form"],
    ],
    [
      "input asked for with nothing",
      "stdio 2026-07-28",
      (s) => s.ask("tools/call", {}, { result: { resultType: "input_required" } }),
      ["fail round-trips/input-required-form"],
    ],
    [
      "a key that stands twice",
      "stdio 2026-07-28",
      (s) => {
        const sent = s.request("tools/call", {
          _meta: { [META.clientCapabilities]: { roots: {} } },
        });
        const inputRequests = { a: { method: "roots/list" }, b: { method: "roots/list" } };
        s.send(sent);
        const asking = {
          resultType: "input_required",
          inputRequests,
          _meta: { [META.serverInfo]: {} },
        };
        s.receive(JSON.stringify(result(sent.id, asking)).replace('"b":', '"a":'));
      },
      ["fail round-trips/input-required-form"],
    ],
  ]));

const working = (id, progressToken = "t") =>
  request(id, "tools/call", { _meta: { progressToken } });
const progress = (value, progressToken = "t") =>
  notification("notifications/progress", { progressToken, progress: value });
const cancel = (requestId) => notification("notifications/cancelled", { requestId });

describe("progress and cancellation", () =>
  cases([
    [
      "fractions that rise",
      "stdio",
      said([">", working(7)], ["<", progress(0)], ["<", progress(0.5)], ["<", result(7)]),
      [],
    ],
    [
      "a token used again after its request",
      "stdio",
      said(
        [">", working(7)],
        ["<", progress(5)],
        ["<", result(7)],
        [">", working(8)],
        ["<", progress(1)],
      ),
      [],
    ],
    [
      "a token that changed its type",
      "stdio",
      said([">", working(7, 1)], ["<", progress(1, "1")]),
      ["fail progress/known-token"],
    ],
    [
      "progress after the response",
      "stdio",
      said([">", working(7)], ["<", result(7)], ["<", progress(1)]),
      ["fail progress/known-token"],
    ],
    [
      "the same on another stream, which may have lagged",
      "http",
      (s) => (s.post(working(7), { body: result(7) }), s.receive(progress(1))),
      ["warn streams/get-unrelated"],
    ],
    [
      "a task's progress after its creation",
      "stdio",
      said([">", working(7)], ["<", result(7, { task: {} })], ["<", progress(1)]),
      [],
    ],
    [
      "a client's progress for nothing",
      "stdio",
      said([">", progress(1)]),
      ["fail client/progress-known-token"],
    ],
    [
      "a client's progress that falls",
      "stdio",
      said(["<", working(7)], [">", progress(2)], [">", progress(1)]),
      ["fail client/progress-increases"],
    ],
    [
      "one token for two requests",
      "stdio",
      said([">", working(7)], [">", working(8)]),
      ["fail client/progress-tokens"],
    ],
    [
      "a token freed by cancellation",
      "stdio",
      said([">", working(7)], [">", cancel(7)], [">", working(8)]),
      [],
    ],
    [
      "a cancellation that crossed the response",
      "stdio",
      said([">", ping(7)], ["<", result(7)], [">", cancel(7)]),
      [],
    ],
    [
      "a cancellation that overtook its request",
      "http",
      (s) => (s.send(cancel(7)), s.post(ping(7), { body: result(7) })),
      [],
    ],
    [
      "one whose request never came",
      "http",
      said([">", cancel(7)]),
      ["fail client/cancels-own-request"],
    ],
    [
      "a client that cancels what it never sent",
      "stdio",
      said([">", cancel(99)]),
      ["fail client/cancels-own-request"],
    ],
    [
      "a modern response that crossed the cancellation",
      "stdio 2026-07-28",
      (s) => {
        const sent = s.request("tools/call");
        said([">", sent], [">", cancel(sent.id)], ["<", error(sent.id, -32603)])(s);
        s.ask("tools/list");
      },
      [],
    ],
  ]));
