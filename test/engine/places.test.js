import { once } from "node:events";
import { createServer } from "node:http";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { check } from "../../src/api/check.ts";
import { coverage } from "../../src/api/reference.ts";
import { envelope } from "../../src/checks/jsonrpc/envelope.ts";
import { judgeCapture } from "../../src/engine/judge/capture.ts";
import { oneResultPerCause } from "../../src/engine/judge/causes.ts";
import { UnreadTraffic } from "../../src/engine/judge/unread.ts";
import { coverageTable } from "../../src/report/reference/terminal.ts";
import { exitCodeOf } from "../../src/results/summary.ts";
import { FAULTS } from "../tables/places/faults.js";
import { httpServer } from "../tables/places/server.js";

async function checked(server, options) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}/mcp`;
  return check({ url }, { quick: true, ...options }).finally(() =>
    server.close().closeAllConnections(),
  );
}

test("every place of every clause has a check that tries it", () => {
  const placed = coverage().clauses.filter(({ places }) => places);
  const untried = placed.flatMap(({ id, places }) =>
    places.filter(({ checks }) => checks.length === 0).map(({ place }) => `${id}: ${place}`),
  );
  expect(placed.length).toBeGreaterThan(30);
  expect(untried).toEqual([]);
});

test("the coverage shows the places of the revision, tried or not", () => {
  const { clauses, counts } = coverage({ revision: "2026-07-28" });
  const origin = clauses.find(({ id }) => id === "http.origin-validated");
  expect(origin.places.map(({ place }) => place)).not.toContain("DELETE");
  const places = [origin.places[0], { place: "GET", checks: [] }];
  expect(coverageTable({ clauses: [{ ...origin, places }], counts }, false)).toContain(
    "Tried: server/discover. Not tried: GET.",
  );
});

test("a result names the places that were tried, or those that fail", async () => {
  const only = ["http/foreign-origin"];
  const fault = FAULTS.find(({ name }) => name.startsWith("Origin unchecked on DELETE"));
  const [clean] = (await checked(httpServer("legacy"), { only })).results;
  expect(clean.verdict).toBe("pass");
  expect(clean.places).toEqual(
    expect.arrayContaining(["initialize", "tools/call", "GET", "DELETE"]),
  );
  const [faulty] = (await checked(httpServer("legacy", fault), { only })).results;
  expect(faulty).toMatchObject({ verdict: "fail", places: ["DELETE"] });
  expect(faulty.evidence.trial.at(-1).request.method).toBe("DELETE");
});

const RESULT = {
  protocolVersion: "2025-11-25",
  capabilities: {},
  serverInfo: { name: "s", version: "1" },
};

test("a stdio server whose responses lack jsonrpc fails", async () => {
  const script = `require("readline").createInterface(process.stdin).on("line", (line) => {
    const id = /"id":(\\d+)/.exec(line)?.[1];
    if (id) console.log(JSON.stringify({ id: +id, result: ${JSON.stringify(RESULT)} }));
  })`;
  const options = {
    quick: true,
    revision: "2025-11-25",
    only: ["jsonrpc/envelope"],
    skip: ["jsonrpc/id-types", "jsonrpc/any-spelling", "stdio"],
  };
  const report = await check({ command: [process.execPath, "-e", script] }, options);
  expect(report.results).toMatchObject([{ check: "jsonrpc/envelope", verdict: "fail" }]);
});

test.for([
  ["two responses", (line) => `${line}\n${line}\n`],
  ["a notification and the response", (line) => `{"jsonrpc":"2.0","method":"x"}\n${line}\n`],
])(
  "%s as lines of application/json leave no verdict, if the handshake has them",
  async ([, bodyOf]) => {
    const server = createServer(async (request, response) => {
      const id = /"id":(\d+)/.exec((await request.toArray()).join(""))?.[1];
      if (!id) return response.writeHead(202).end();
      response.writeHead(200, { "content-type": "application/json" });
      response.end(bodyOf(JSON.stringify({ jsonrpc: "2.0", id: Number(id), result: RESULT })));
    });
    const report = await checked(server, { only: ["jsonrpc/request-answered"] });
    expect(exitCodeOf(report)).toBe(3);
  },
);

test("a rule that throws leaves no verdict", async () => {
  const file = fileURLToPath(new URL("../stored/format-1/capture.jsonl", import.meta.url));
  const sound = envelope("server");
  const throwing = { ...sound, id: "a/rule", watch: () => ({ message: () => JSON.parse("{") }) };
  expect((await judgeCapture([sound], file)).problem).toBeUndefined();
  const report = await judgeCapture([sound, throwing], file);
  expect(report.problem.cause).toContain("a/rule");
  expect(exitCodeOf(report)).toBe(3);
});

test.for([
  { type: "line", line: { kind: "too-deep" } },
  { type: "sse", payload: { kind: "too-deep" } },
  { type: "end", received: { kind: "too-deep" } },
  { type: "message", message: { kind: "result" }, answers: { method: "tools/list" } },
])("an unread $type leaves no verdict", (event) => {
  const unread = new UnreadTraffic("record");
  expect(unread.problem([])).toBeUndefined();
  unread.saw(event);
  expect(unread.problem([]).cause).toContain("not judged");
});

test.for([
  ["in its place", { places: ["tools/list"] }, "skip"],
  ["everywhere", {}, "skip"],
  ["in another place", { places: ["prompts/list"] }, "fail"],
  ["in another revision", { revision: "2026-07-28" }, "fail"],
])("a failure whose possible cause shows %s", ([, where, verdict]) => {
  const writes = ['{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n'];
  const failure = {
    verdict: "fail",
    revision: "2025-11-25",
    evidence: { trial: [{ transport: "stdio", writes }] },
  };
  const results = [
    { ...failure, check: "effect" },
    { ...failure, check: "cause", ...where },
  ];
  const [effect] = oneResultPerCause(results, [{ id: "effect", explainedBy: ["cause"] }]);
  expect(effect.verdict).toBe(verdict);
});
