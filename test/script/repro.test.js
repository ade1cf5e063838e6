import { expect, test } from "vitest";
import { printableLines } from "../../src/printable.ts";
import { reproOf } from "../../src/script/shell/repro.ts";

const url = "http://localhost:3000/mcp";
const USUAL = {
  Host: "localhost:3000",
  "Content-Type": "application/json",
  Accept: "application/json",
  Connection: "keep-alive",
  "Content-Length": "2",
};

const exchange = (headers, status = 400, body = "{}") => [
  {
    transport: "http",
    at: 0,
    request: { method: "POST", url, headers: Object.entries(headers), body },
    response: { status, headers: [], body: "" },
    ending: "complete",
  },
];
const lowered = Object.fromEntries(Object.entries(USUAL).map(([n, v]) => [n.toLowerCase(), v]));
const reproWith = (trial, control) =>
  reproOf(trial, undefined, { control }).replace(/ \\\n +/g, " ");

test("a repro is the curl line that a person would write", () => {
  expect(reproWith(exchange(USUAL), exchange(USUAL, 200))).toBe(
    `URL='${url}'\ncurl -sSi -m 10 "$URL" -H 'Content-Type: application/json' -H 'Accept: application/json' -d '{}'`,
  );
});

test("a client's own spelling is left out where the server accepted the request", () => {
  expect(reproWith(exchange(lowered, 200))).not.toMatch(/-H .?host|connection|content-length/i);
});

test.each([
  ["its spelling", exchange(lowered), exchange(USUAL, 200), "-H 'content-length: 2'"],
  ["its spelling, with no control", exchange(lowered), undefined, '-H Host: -H "host: $AUTHORITY"'],
  ["its value", exchange({ ...USUAL, Connection: "close" }), undefined, "-H 'Connection: close'"],
  [
    "its absence",
    exchange(USUAL),
    exchange({ ...USUAL, "User-Agent": "a" }, 200),
    "-H User-Agent:",
  ],
  ["its absence, behind a firewall", exchange(USUAL, 403), undefined, "-H User-Agent:"],
  [
    "its place",
    exchange(Object.fromEntries(Object.entries(USUAL).reverse())),
    exchange(USUAL, 200),
    "-H 'Content-Length: 2' -H 'Connection: keep-alive'",
  ],
])("a header that curl manages stays if the point is %s", (_, trial, control, option) => {
  expect(reproWith(trial, control)).toContain(option);
});

test("a repro is still the same once it is made safe to print", () => {
  const repro = reproOf(exchange({ A: "x ::error::y" }, 400, '"::error:: ##[error] \x1b"'));
  expect(printableLines(repro)).toBe(repro);
});

test("a compressed answer is decoded", () => {
  expect(reproOf(exchange({ "accept-encoding": "gzip" }))).toContain("--compressed");
});

test("a throttled request is repeated only if that changes nothing", () => {
  const throttled = (method) =>
    exchange(USUAL, 429, JSON.stringify({ jsonrpc: "2.0", id: 4, method }));
  expect(reproOf(throttled("tools/list"))).toContain("N=4; while");
  expect(reproOf(throttled("tools/call"), undefined, { burst: 50 })).not.toContain("while");
});
