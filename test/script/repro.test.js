import { expect, test } from "vitest";
import { printableLines } from "../../src/printable.ts";
import { reproOf } from "../../src/script/shell/repro.ts";
import { plainCommand } from "../support/plain-server.js";
import { runRepro } from "../support/repro.js";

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

test("a repro shows the exit of a server that logs an error and ends with its next read", async () => {
  const log = '{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"error"}}';
  const start = `let failed = false;
    process.stdin.on("data", (data) => {
      if (failed) process.exit(1);
      failed = data.includes("garbage");
      if (failed) console.log(${JSON.stringify(log)});
    });`;
  const command = plainCommand({ start, each: "if (failed) return;" });
  const ping = (id) => `{"jsonrpc":"2.0","id":${id},"method":"ping"}\n`;
  const steps = [
    { writes: [ping(1)], lines: ['{"jsonrpc":"2.0","id":1,"result":{}}'] },
    { writes: ["garbage\n"], lines: [] },
    { writes: [ping(2)], lines: [log], exit: "code 1" },
  ].map((step) => ({ transport: "stdio", at: 0, ...step }));
  const repro = reproOf(steps, { kind: "stdio", command });
  expect(await runRepro({ repro })).toContain("The server has exited.");
});

test("a repro that lacks the server's command says so and ends", async () => {
  const repro = reproOf([{ transport: "stdio", at: 0, writes: ["{}\n"], lines: [] }]);
  expect(await runRepro({ repro })).toContain("SERVER_COMMAND: set it");
});

test("a repro leaves no server behind that ignores SIGTERM", async () => {
  const start =
    'process.on("SIGTERM", () => {}); setTimeout(() => console.error("Still here"), 30_000);';
  const ping = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n';
  const steps = [{ transport: "stdio", at: 0, writes: [ping], lines: ['{"result":{}}'] }];
  const repro = reproOf(steps, { kind: "stdio", command: plainCommand({ start }) });
  const printed = await runRepro({ repro });
  expect(printed).toContain('"result"');
  expect(printed).not.toContain("Still here");
});
