import { readdirSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { fixtureOf, replay, writeFixtures } from "../../src/index.ts";
import { parseHttpFile } from "../../src/replay/parse.ts";
import { planOf } from "../../src/replay/plan.ts";
import { folderOf, recorder, rpc } from "../replay/support.js";
import { scratch } from "../support/command.js";

const step = (body, headers = [], response, more) => ({
  transport: "http",
  at: 0,
  request: { method: "POST", url: "http://localhost:81/mcp", headers, body },
  response,
  ...more,
});
const result = (id, value) => JSON.stringify({ jsonrpc: "2.0", id, result: value });

async function run(exchanges, assertion, against) {
  const { http, jq } = fixtureOf(exchanges, assertion);
  return (await replay([folderOf({ "a.http": http, "a.jq": jq })], { against })).results[0];
}

const hostile = fc
  .array(
    fc.oneof(
      fc.constantFrom(
        ...["{{", "}}", "{", "{{$processEnv NAME}}", "{{url}}", "\n", "\r\n", "###", "# @pause 9"],
        ...["< ./file", "> {%", "@url = x", "//", " ", "\t", "\\", '"', "\u2028", "\ufeff", "\0"],
      ),
      fc.string({ unit: "binary", maxLength: 3 }),
    ),
    { minLength: 1, maxLength: 8 },
  )
  .map((pieces) => pieces.join(""))
  .filter(Boolean);

test("any text comes back as itself, and as nothing else", () => {
  const values = { given: new Map(), environment: new Map(), onSecret: () => {} };
  fc.assert(
    fc.property(hostile, hostile, hostile, (body, value, message) => {
      const subject = { title: message, message, verdict: "fail" };
      const { http, jq } = fixtureOf([step(body, [["#A", value]])], "true", subject);
      const file = parseHttpFile(Buffer.from(http).toString(), "a.http");
      const { steps } = planOf(file, undefined, values);
      expect(steps.map(({ step }) => [step.body, step.headers])).toEqual([[body, [["#A", value]]]]);
      expect([file.about, file.warnings, file.steps[0].pauseMs]).toEqual([
        { format: 1 },
        [],
        undefined,
      ]);
      expect(jq).toMatch(/^#[^\n]*[^\\\n]\ntrue\n$/);
    }),
    { seed: 7, numRuns: 1000 },
  );
});

test("sessions, cursors, hosts and credentials are those of the new run", async () => {
  const { url, seen } = await recorder((_, response) =>
    response.setHeader("MCP-SESSION-ID", "new").end(result(1, { nextCursor: 'page "2"' })),
  );
  const first = {
    status: 200,
    headers: [["Mcp-Session-Id", "old"]],
    body: result(1, { nextCursor: "c" }),
  };
  const headers = Object.entries({
    host: "localhost:81",
    "mcp-session-id": "old",
    Authorization: "Bearer REDACTED-1",
  });
  const exchanges = [
    step(rpc(1, "tools/list"), [], first),
    step(rpc(2, "tools/list", { cursor: "c" }), headers),
  ];
  const { verdict } = await run(exchanges, ".status == 200", {
    url,
    headers: { Authorization: "Bearer mine" },
  });
  expect(verdict).toBe("pass");
  expect(seen[1].rawHeaders.slice(0, 4).join()).toBe(
    `host,${new URL(url).host},mcp-session-id,new`,
  );
  expect(seen[1].headers.authorization).toBe("Bearer mine");
  expect(JSON.parse(seen[1].body).params.cursor).toBe('page "2"');
});

test("a step that must go without credentials does", async () => {
  const { url, seen } = await recorder();
  await run([step("{}")], ".status == 401", { url, headers: { Authorization: "Bearer mine" } });
  expect(seen[0].headers.authorization).toBeUndefined();
});

test("over HTTP+SSE, requests go to the new endpoint and are answered on the stream", async () => {
  let stream;
  const { url, seen } = await recorder(({ method }, response) => {
    if (method === "POST") {
      response.writeHead(202).end();
      stream.write(`data: ${result(1, {})}\n\n`);
    } else {
      stream = response.writeHead(200, { "content-type": "text/event-stream" });
      stream.write("event: endpoint\ndata: /post?s=new\n\n");
    }
  });
  const body = "event: endpoint\ndata: /post?s=old\n\n";
  const open = step(
    "",
    [],
    { status: 200, headers: [["Content-Type", "text/event-stream"]], body },
    { keptOpen: true },
  );
  open.request.method = "GET";
  const post = step(rpc(1, "ping"));
  post.request.url = "http://localhost:81/post?s=old";
  expect((await run([open, post], ".response.result == {}", { url })).verdict).toBe("pass");
  expect(seen.map((request) => request.url)).toEqual(["/mcp", "/post?s=new"]);
});

test("over stdio, each write is made again", async () => {
  const writes = [["\n"], [rpc(1, "ping").slice(0, 9), `${rpc(1, "ping").slice(9)}\r\n`], ["{\n}"]];
  const exchanges = writes.map((each) => ({
    transport: "stdio",
    at: 0,
    writes: each,
    lines: [result(1, {})],
  }));
  const code = `process.stdin.on("data", (text) => /ping/.test(text) && console.log('${result(1, {})}'))`;
  const { evidence } = await run(exchanges, "true", { command: [process.execPath, "-e", code] });
  expect(evidence.trial.map((sent) => sent.writes)).toEqual(writes);
});

test("a report's fixtures are those about a server with something to assert", () => {
  const control = [step("{}", [], { status: 200, headers: [], body: result(1, {}) })];
  const trial = [step("{}", [], { status: 400, headers: [], body: "no" })];
  const of = (check, verdict, party, evidence) => ({
    check,
    verdict,
    party,
    evidence,
    revision: "r",
  });
  const folder = scratch();
  writeFixtures(folder, {
    results: [
      of("a/pass", "pass", "server", { trial, assertion: "true" }),
      of("../a/b", "fail", "server", { trial, control }),
      of("a/bare", "fail", "server", { trial }),
      of("a/secret", "fail", "server", { trial, assertion: '.body != "REDACTED-1"' }),
      of("client/x", "fail", "client", { trial, assertion: "true" }),
    ],
  });
  expect(readdirSync(folder).sort().join(" ")).toBe(
    "-a-b.r.http -a-b.r.jq a-pass.r.http a-pass.r.jq",
  );
});
