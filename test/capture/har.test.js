import { readFileSync } from "node:fs";
import { brotliCompressSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { frameSchema } from "../../src/capture/frames.ts";
import { readHar } from "../../src/capture/har/read.ts";
import { toHar } from "../../src/capture/har/write.ts";
import { captureHeader } from "../../src/capture/writer.ts";
import { WitnessError } from "../../src/errors.ts";
import { exchangesIn, fileOf, read } from "../support/captures.js";
import { witness } from "../support/command.js";

const PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
const PONG = '{"jsonrpc":"2.0","id":1,"result":{}}';
const named = (headers) => Object.entries(headers).map(([name, value]) => ({ name, value }));
const SSE = named({ "Content-Type": "text/event-stream" });

const entry = ({ request, response, at = 0, ...rest } = {}) => ({
  startedDateTime: new Date(1e12 + at).toISOString(),
  time: 10,
  timings: { blocked: -1, send: 0, wait: 8, receive: 2 },
  request: {
    method: "POST",
    url: "http://h/mcp",
    httpVersion: "HTTP/1.1",
    headers: named({ Host: "h" }),
    postData: { text: PING },
    ...request,
  },
  response:
    response === null
      ? null
      : {
          status: 200,
          headers: named({ "Content-Type": "application/json" }),
          content: { text: PONG },
          ...response,
        },
  ...rest,
});
const har = (entries, name = "WebInspector") =>
  JSON.stringify({ log: { creator: { name }, entries } });
const open = (...given) => readHar("f.har", har(...given));
const only = (parts) => exchangesIn(open([entry(parts)]))[0];
const base64 = (bytes) => ({ text: bytes.toString("base64"), encoding: "base64" });

test.each([
  ["as text", {}],
  ["as base64", { content: base64(Buffer.from(PONG)) }],
  ["still gzipped", { content: base64(gzipSync(PONG)) }],
  [
    "still in Brotli",
    { headers: named({ "Content-Encoding": "br" }), content: base64(brotliCompressSync(PONG)) },
  ],
  [
    "unpacked under its old header",
    { headers: named({ "Content-Encoding": "gzip" }), content: base64(Buffer.from(PONG)) },
  ],
])("reads a body stored %s", (_, response) => {
  expect(only({ response })).toMatchObject({
    sent: PING,
    status: 200,
    body: PONG,
    how: "complete",
  });
});

test.each([
  ["a null response", null],
  ["status 0", { status: 0, _error: "net::ERR_ABORTED" }],
  ["no text", { content: { size: 36 } }],
  ["no text and a size of 0", { content: { size: 0, text: "" } }],
  ["only the start of the text", { content: { size: 36, text: PONG.slice(0, 9) } }],
])("an answer with %s is unknown, not empty", (_, response) => {
  expect(only({ response })).toMatchObject({ body: "", how: "unknown" });
});

test("an empty 202 is known to be empty", () => {
  expect(only({ response: { status: 202, content: { size: 0 } } }).how).toBe("complete");
});

test("a request's body may be unknown, empty or a form", () => {
  expect(only({ request: { postData: undefined, bodySize: 0 } }).sent).toBeUndefined();
  expect(only({ request: { postData: undefined, method: "GET" } }).sent).toBe("");
  expect(only({ request: { postData: { params: named({ a: "b c" }) } } }).sent).toBe("a=b+c");
});

test("pseudo-headers go, and joined headers come apart", () => {
  const headers = named({ ":authority": "h", ":path": "/mcp", cookie: "a=1\nb=2" });
  expect(only({ request: { headers } }).headers).toEqual([
    ["host", "h"],
    ["cookie", "a=1"],
    ["cookie", "b=2"],
  ]);
});

test("says what the exporter cannot be trusted to show", () => {
  const blind = (request, creator) => open([entry({ request })], creator).header.blind;
  expect(blind({})).toEqual(["timing", "credentials"]);
  expect(blind({ httpVersion: "h2" })).toContain("header-case");
  expect(blind({}, "Firefox")).toContain("header-case");
  expect(blind({ headers: [] })).toContain("headers");
  expect(blind({ headers: named({ Authorization: "Bearer t" }) })).toEqual(["timing"]);
});

test("an answer among Chrome's stream events follows its request", () => {
  const stream = entry({
    request: { method: "GET", url: "http://h/sse", postData: undefined },
    response: { headers: SSE, content: { size: 0 } },
    _eventSourceMessages: [
      { eventName: "endpoint", eventId: "", data: "/mcp" },
      { eventName: "message", eventId: "", data: PONG },
    ],
  });
  const { frames } = open([
    entry({ at: 500, response: { status: 202, content: { size: 0 } } }),
    stream,
  ]);
  expect(frames.flatMap(({ text }) => text || [])).toEqual([
    "event: endpoint\ndata: /mcp\n\n",
    PING,
    `event: message\ndata: ${PONG}\n\n`,
  ]);
});

test("a session id is issued before it is used, whatever the timings say", () => {
  const headers = named({ "Mcp-Session-Id": "s" });
  const { frames } = open([
    entry({ response: { headers } }),
    entry({ at: 1, request: { headers } }),
  ]);
  expect(frames.map(({ channel }) => channel)).toEqual([1, 1, 1, 1, 2, 2, 2, 2]);
});

test("a cut-off file keeps its whole entries, and a broken entry is named", () => {
  const text = har([entry(), entry({ at: 50 })]);
  for (let cut = text.lastIndexOf("startedDateTime"); cut < text.length - 3; cut += 7) {
    const capture = readHar("f.har", text.slice(0, cut));
    expect(exchangesIn(capture)).toHaveLength(1);
    expect(capture.warnings).toEqual(["f.har is cut off in line 1, and was read up to there."]);
  }
  expect(open([entry(), {}]).warnings[0]).toContain(".log.entries[1]: request.method is missing");
});

test("whatever stands in an entry's members, the frames are well formed", () => {
  const paths = (value, path = []) =>
    value && typeof value === "object"
      ? Object.keys(value).flatMap((key) => [[...path, key], ...paths(value[key], [...path, key])])
      : [];
  fc.assert(
    fc.property(
      fc.constantFrom(...paths(entry())),
      fc.jsonValue({ maxDepth: 2 }),
      (path, value) => {
        const changed = entry();
        path.slice(0, -1).reduce((parent, key) => parent[key], changed)[path.at(-1)] = value;
        try {
          for (const frame of open([changed]).frames) frameSchema.parse(frame);
        } catch (error) {
          expect(error).toBeInstanceOf(WitnessError);
        }
      },
    ),
    { seed: 1, numRuns: 1000 },
  );
});

test("an exported capture reads back as it was", async () => {
  const header = captureHeader("check");
  const frames = [
    [
      1,
      {
        kind: "request",
        method: "POST",
        url: "http://h/?a=1",
        httpVersion: "1.1",
        headers: [
          ["aB", "1"],
          ["ab", "2"],
        ],
        text: PING,
      },
    ],
    [2, { kind: "spawn", command: ["a b"] }],
    [
      1,
      {
        kind: "response",
        status: 200,
        statusText: "OK",
        headers: [["Content-Type", "text/event-stream"]],
      },
    ],
    [1, { kind: "data", text: ": wait\n\n" }],
    [2, { kind: "stdin", text: `${PING}\n` }],
    [1, { kind: "data", base64: "/w==" }],
    [1, { kind: "end", how: "server-closed", error: "reset" }],
    [2, { kind: "exit", code: 1, signal: null }],
  ].map(([channel, frame], index) => ({ at: index * 1.5, channel, ...frame }));
  const again = await read(JSON.stringify(toHar({ header, frames })));
  expect(again).toEqual({ header, frames, warnings: [] });
});

test("export replaces secrets unless told not to, and spares its input", async () => {
  const path = fileOf(
    har([entry({ request: { headers: named({ Authorization: "Bearer s3cr3t" }) } })]),
  );
  expect((await witness(["export", path, "--no-redact"])).stdout).toContain("Bearer s3cr3t");
  await witness(["export", path, "--out", `${path}.har`]);
  const [{ request }] = JSON.parse(readFileSync(`${path}.har`, "utf8")).log.entries;
  expect(request.headers).toEqual(named({ Authorization: "Bearer REDACTED-1" }));
  expect(await witness(["export", path, "--out", path])).toMatchObject({ code: 2 });
});
