// What a check asks of a server: how fast, how much at once, and what it leaves behind.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { check } from "../../../src/api/check.ts";
import { startDemo } from "../../../src/api/demo.ts";
import { readCapture } from "../../../src/capture/open.ts";
import { checkProgress } from "../../../src/cli/progress.ts";
import { rate } from "../../../src/cli/values.ts";
import { checkFleet } from "../../../src/fleet/fleet.ts";
import { header } from "../../../src/wire/headers.ts";
import { scratch } from "../../support/command.js";
import { fails, resultOf } from "../../support/demo.js";
import { plainHandler, serving } from "../../support/plain-server.js";

/** A legacy server with sessions, which notes what it is asked. `refuse` may answer in its place. */
async function watched(refuse = () => {}) {
  const seen = { times: [], open: new Set(), opened: 0, underWay: 0, mostUnderWay: 0 };
  const first = async (message, response, request) => {
    seen.times.push(performance.now());
    seen.mostUnderWay = Math.max(seen.mostUnderWay, ++seen.underWay);
    const refused = await refuse(response, seen, request);
    seen.underWay--;
    if (refused) return true;
    const { origin, "mcp-protocol-version": version = "2025" } = request.headers;
    if (origin || !version.startsWith("2025")) return response.writeHead(origin ? 403 : 400).end();
    const id = request.headers["mcp-session-id"];
    if (message?.method === "initialize") {
      seen.open.add(`session-${++seen.opened}`);
      return void response.setHeader("mcp-session-id", `session-${seen.opened}`);
    }
    if (!seen.open.has(id)) return response.writeHead(id ? 404 : 400).end();
    return request.method === "DELETE" && seen.open.delete(id) && response.writeHead(200).end();
  };
  return { seen, url: await serving(plainHandler({ first })) };
}

const tooMany = (response, seconds) => response.writeHead(429, { "retry-after": seconds }).end();
const verdicts = ({ results }) =>
  results
    .filter(({ check }) => check !== "http/retry-after")
    .map(({ check, verdict }) => `${check} ${verdict}`);
/** A busy machine can only make this lower. */
const perSecond = ({ times }, began) => ((times.length - 1) * 1000) / (times.at(-1) - began);

test("no more than eight requests are in flight, and every session is ended", async () => {
  const { seen, url } = await watched(() => sleep(15));
  await check(url, { quick: true });
  expect(seen.mostUnderWay).toBeGreaterThan(4);
  expect(seen.mostUnderWay).toBeLessThanOrEqual(8);
  expect([...seen.open]).toEqual([]);
});

test.for([{ faults: [] }, { faults: ["http/header-name-case"], quick: true }])(
  "a check opens at most 15 sessions, with the faults $faults",
  async ({ faults, quick }) => {
    const demo = await startDemo({ faults });
    onTestFinished(() => demo.close());
    const capture = join(scratch(), "check.jsonl");
    expect(fails(await check(demo.url, { capture, quick })).length).toBe(faults.length);
    const { frames } = await readCapture(capture);
    const ids = frames.flatMap(({ kind, headers }) =>
      kind === "response" ? (header(headers, "mcp-session-id") ?? []) : [],
    );
    expect(new Set(ids).size).toBeGreaterThan(5);
    expect(new Set(ids).size).toBeLessThanOrEqual(15);
  },
);

test("a large list is read once, and not as every experiment's control", async () => {
  const tools = [
    { name: "big", description: "x".repeat(300_000), inputSchema: { type: "object" } },
  ];
  let readings = 0;
  const first = (message) =>
    void (message?.method === "tools/list" && !message.params?.cursor && readings++);
  const report = await check(await serving(plainHandler({ tools, first })), { quick: true });
  expect(report.problem).toBeUndefined();
  expect(resultOf(report, "hosts/description-length").verdict).toBe("advisory");
  expect(readings).toBe(1);
});

test("a run that is cut short has tried what can fail a MUST first", async () => {
  const { url } = await watched();
  const stop = new AbortController();
  const levels = [];
  const onProgress = ({ result }) => {
    if (result && !stop.signal.aborted && result.verdict !== "skip")
      levels.push(result.clause.level);
    if (levels.length === 8) stop.abort();
  };
  await check(url, { quick: true, rate: rate("1000/1"), signal: stop.signal, onProgress });
  expect(levels).toEqual(Array(8).fill("MUST"));
});

test("a rate is kept, its waits are no timeouts, and the time left is told", async () => {
  const { seen, url } = await watched();
  const lines = [];
  const began = performance.now();
  const report = await check(url, {
    quick: true,
    rate: rate("100/1"),
    onProgress: (progress) => lines.push(checkProgress(progress)),
  });
  expect(perSecond(seen, began)).toBeLessThanOrEqual(100);
  expect(lines[0]).toMatch(/^1 of \d+, about \d+ s left \(5700 requests a minute\)$/);
  expect(report.flags).toEqual(["--quick", "--rate", "100/1"]);
  expect(verdicts(report)).toEqual(verdicts(await check(url, { quick: true })));
});

test("a limit that is not given is learnt, and changes no verdict", async () => {
  let [start, count, refused, most] = [0, 0, 0, 70];
  const { seen, url } = await watched((response) => {
    if (Date.now() >= start + 1000) [start, count] = [Date.now(), 0];
    return ++count > most && ++refused && tooMany(response, 1);
  });
  const report = await check(url, { quick: true });
  expect(report.problem).toBeUndefined();
  expect(refused).toBeLessThan(20);
  expect([...seen.open]).toEqual([]);
  most = Infinity;
  expect(verdicts(report)).toEqual(verdicts(await check(url, { quick: true })));
});

test("a run that is throttled for too long says so, and still ends its sessions", async () => {
  const { seen, url } = await watched(
    (response, { times }, { method }) =>
      times.length > 40 && method !== "DELETE" && tooMany(response, 3600),
  );
  const report = await check(url, { quick: true });
  expect(report.problem.cause).toMatch(/429/);
  expect(JSON.stringify(report.results)).not.toContain("by-hand exchange does not work");
  expect(fails(report)).toEqual([]);
  expect([...seen.open]).toEqual([]);
  expect(seen.times.length).toBeLessThan(70);
});

test("sessions that the server will not let us end are counted", async () => {
  const { seen, url } = await watched(
    (response, { times }) => times.length > 40 && tooMany(response, 3600),
  );
  const { notes } = await check(url, { quick: true });
  expect(notes.join()).toContain(`could not end ${seen.open.size} session`);
});

test.for([1, 12, 40])("a run that is interrupted at request %i ends its sessions", async (at) => {
  const stop = new AbortController();
  const { seen, url } = await watched((_, { times }) => void (times.length === at && stop.abort()));
  const report = await check(url, { signal: stop.signal });
  expect(report.problem.cause).toMatch(/interrupted/);
  expect(seen.opened).toBeGreaterThan(0);
  expect([...seen.open]).toEqual([]);
});

test("a fleet's servers share the pace of their host, and waiting for it is no timeout", async () => {
  const { seen, url } = await watched();
  const config = join(scratch(), "mcp.json");
  const servers = ["a", "b", "c", "d"].map((name) => [name, { url: `${url}/${name}` }]);
  writeFileSync(config, JSON.stringify({ mcpServers: Object.fromEntries(servers) }));
  const began = performance.now();
  const options = { only: ["jsonrpc/unknown-method"], rate: rate("20/1"), serverTimeoutMs: 1500 };
  const { fleet } = await checkFleet(config, options);
  expect(fleet.servers.flatMap(({ problem }) => problem ?? [])).toEqual([]);
  expect(seen.times.at(-1) - began).toBeGreaterThan(1500);
  expect(perSecond(seen, began)).toBeLessThanOrEqual(20);
});

test("a rate is read as people write it", async () => {
  for (const text of ["60/60", "60/60s", "60/1m", "60/m"]) {
    expect(rate(text)).toEqual({ requests: 60, seconds: 60 });
  }
  for (const text of ["60", "60/", "0/1", "5/0", "-1/2", "1.5/2", "a/b", "1/99999"]) {
    expect(() => rate(text)).toThrow(/N\/SECONDS/);
  }
  await expect(check("http://127.0.0.1:1/", { rate: "60/60" })).rejects.toThrow(/rate/);
  await expect(check("http://127.0.0.1:1/", { rate: rate("1/1"), burst: 5 })).rejects.toThrow(
    /burst/,
  );
});
