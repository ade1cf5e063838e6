// What is not a working server gets its cause and the next step, and no accusation.
import { createServer as createTcpServer } from "node:net";
import { expect, test } from "vitest";
import { check } from "../../../src/api/check.ts";
import { exitCodeOf } from "../../../src/results/summary.ts";
import { startDemo } from "../../../src/api/demo.ts";
import { fails, resultOf } from "../../support/demo.js";
import { plainHandler, serving } from "../../support/plain-server.js";

const JSON_TYPE = { "content-type": "application/json" };

function expectNoVerdict(report, cause, next) {
  expect(report.problem?.cause).toMatch(cause);
  expect(report.problem.next).toMatch(next);
  expect(fails(report)).toEqual([]);
  expect(exitCodeOf(report)).toBe(3);
}

const always = (status, headers, body) => (_, response) =>
  response.writeHead(status, headers).end(body);

function withoutEnd(response, type, piece) {
  response.writeHead(200, { "content-type": type });
  const pump = () => {
    while (!response.destroyed && response.write(piece));
  };
  response.on("drain", pump);
  pump();
  return true;
}

const NOISE = `data: {"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":1}}\n\n`;

test.for([
  [
    "a login page",
    always(200, { "content-type": "text/html" }, "<h1>Sign in</h1>"),
    /login page/,
    /--bearer-env/,
  ],
  [
    "a redirect",
    always(307, { location: "/mcp/?state=s3cret" }),
    /redirects \(307\) to http:\S+\/mcp\/,/,
    /run the command again/,
  ],
  [
    "a wrong path",
    always(404, { "content-type": "text/html" }, "Not found"),
    /no MCP endpoint/,
    /path/,
  ],
  ["a firewall", always(403, { "content-type": "text/html" }, "Blocked"), /403/, /firewall/],
  ["a gateway", always(502, {}, "Bad gateway"), /gateway/, /proxy/],
  ["another API", always(200, JSON_TYPE, '{"status":"ok"}'), /"status/, /MCP server/],
  ["a long throttle", always(429, { "retry-after": "3600" }), /429/, /later/],
  ["a hang", () => {}, /no answer came within 0.5 s/, /--timeout/],
  ["a reset", (request) => request.socket.destroy(), /connection was closed/, /log/],
])("%s", async ([, handler, cause, next]) => {
  expectNoVerdict(await check(await serving(handler), { timeoutMs: 500 }), cause, next);
});

test.for([
  ["a body", "application/json", Buffer.alloc(1 << 20, " "), /64 MiB/],
  ["a stream", "text/event-stream", NOISE.repeat(100), /without end/],
])("%s without end", async ([, type, piece, cause]) => {
  const url = await serving((_, response) => withoutEnd(response, type, piece));
  expectNoVerdict(await check(url, { timeoutMs: 60_000 }), cause, /./);
});

test("a 401 asks for credentials", async () => {
  const url = await serving(always(401, { "www-authenticate": "Basic realm=x" }));
  expectNoVerdict(await check(url), /needs credentials/, /--bearer-env/);
});

test("a refused connection", async () => {
  const demo = await startDemo();
  await demo.close();
  expectNoVerdict(await check(demo.url), /refused the connection/, /Start the server/);
});

test("a port that speaks no HTTP, or no TLS", async () => {
  const server = createTcpServer((socket) => socket.on("error", () => {}).end("+OK ready\r\n"));
  const url = await serving(undefined, server);
  expectNoVerdict(await check(url), /not HTTP/, /port/);
  expectNoVerdict(await check(url.replace("http", "https")), /TLS/, /http:/);
});

test("nesting is taken up to the limit, and refused past it", async () => {
  const nested = (depth) => ({
    first: (message, response) =>
      message?.method === "tools/list" &&
      response
        .writeHead(200, JSON_TYPE)
        .end(
          `{"jsonrpc":"2.0","id":${JSON.stringify(message.id)},"result":{"tools":[],"x":${"[".repeat(depth - 2)}${"]".repeat(depth - 2)}}}`,
        ),
  });
  const within = await check(await serving(plainHandler(nested(512))), { quick: true });
  expect(within.problem).toBeUndefined();
  const past = await check(await serving(plainHandler(nested(513))), { quick: true });
  expectNoVerdict(past, /512/, /our limit/);
});

test.for([
  ["hangs", () => true, /no answer came/],
  ["forgets its sessions", (_, response) => response.writeHead(404).end(), /404/],
])("a server that %s halfway keeps its results so far", async ([, misbehave, cause]) => {
  let requests = 0;
  const first = (...given) => ++requests > 40 && misbehave(...given);
  const report = await check(await serving(plainHandler({ first })), {
    quick: true,
    timeoutMs: 400,
  });
  expectNoVerdict(report, cause, /./);
  expect(resultOf(report, "lifecycle/handshake").verdict).toBe("pass");
});

test("a 429 is waited out, and fails nothing", async () => {
  let requests = 0;
  let until = 0;
  const early = [];
  const first = (_, response) => {
    if (++requests === 30) until = Date.now() + 1000;
    if (Date.now() >= until) return false;
    early.push(requests);
    return response.writeHead(429, { "retry-after": "1" }).end();
  };
  const report = await check(await serving(plainHandler({ first })), { quick: true });
  expect(report.problem).toBeUndefined();
  expect(fails(report)).toEqual([]);
  expect(report.notes.join()).toContain("throttled");
  // Only the requests that were under way met the closed door.
  expect(early.length).toBeLessThan(12);
});

test("a reset on a reused connection is tried again on a new one", async () => {
  const used = new WeakSet();
  const first = (_, __, { socket }) => {
    if (used.has(socket)) return socket.destroy();
    used.add(socket);
    return false;
  };
  const report = await check(await serving(plainHandler({ first })), { quick: true });
  expect(report.problem).toBeUndefined();
  expect(fails(report)).toEqual([]);
});

test("a server that refuses everything after its handshake passes no negative check", async () => {
  const first = (message, response) =>
    message?.method !== "initialize" && response.writeHead(400).end();
  const report = await check(await serving(plainHandler({ first })), { quick: true });
  expectNoVerdict(report, /400/, /./);
  for (const id of ["http/foreign-origin", "http/version-header-refused"]) {
    expect(resultOf(report, id).verdict).toBe("inconclusive");
  }
});

test("a server that holds one session is checked in that one", async () => {
  let current = 0;
  const first = (message, response, { headers }) => {
    if (message?.method === "initialize") response.setHeader("mcp-session-id", `s-${++current}`);
    else if (headers["mcp-session-id"] !== `s-${current}`) return response.writeHead(404).end();
    return false;
  };
  const report = await check(await serving(plainHandler({ first })), { quick: true });
  expect(report.notes.join()).toContain("one session");
  expect(report.problem).toBeUndefined();
  expect(fails(report)).toEqual([]);
  expect(resultOf(report, "jsonrpc/id-types").verdict).toBe("pass");
});

test("a server that refuses a newer version is checked in its own", async () => {
  const first = (message, response) => {
    if (message?.method !== "initialize" || message.params.protocolVersion === "2025-03-26") return;
    const error = { code: -32602, message: "Unsupported protocol version" };
    return response
      .writeHead(200, JSON_TYPE)
      .end(JSON.stringify({ jsonrpc: "2.0", id: message.id, error }));
  };
  const report = await check(await serving(plainHandler({ first })), { quick: true });
  expect(report.server.revisions).toEqual(["2025-03-26"]);
  expect(resultOf(report, "lifecycle/invented-version").verdict).toBe("warn");
});

test("a variation that only the handshake refuses is found, and named alone", async () => {
  const first = (message, response) =>
    message?.method === "initialize" &&
    typeof message.id === "string" &&
    response.writeHead(400).end();
  const report = await check(await serving(plainHandler({ first })), { quick: true });
  expect(fails(report)).toEqual(["fail jsonrpc/id-types"]);
});
