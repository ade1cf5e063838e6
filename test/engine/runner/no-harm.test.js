import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { check } from "../../../src/api/check.ts";
import { startDemo } from "../../../src/api/demo.ts";
import { scratch } from "../../support/command.js";
import { plainHandler, serving } from "../../support/plain-server.js";

const inputSchema = { type: "object", properties: { url: { type: "string" } }, required: ["url"] };
const tool = (name, readOnlyHint) => ({ name, inputSchema, annotations: { readOnlyHint } });
const TOOLS = [
  tool("erase", false),
  { name: "unmarked", inputSchema },
  tool("marked-with-a-string", "true"),
  tool("twice", true),
  tool("twice", false),
  ...Array.from({ length: 30 }, (_, index) => tool(`read-${index}`, true)),
];

async function callsUnder(options) {
  const calls = [];
  const first = (message) => {
    // A name that no tool has cannot write.
    const listed = TOOLS.some(({ name }) => name === message?.params?.name);
    if (listed && message.method === "tools/call") calls.push(message.params);
  };
  const url = await serving(plainHandler({ tools: TOOLS, first }));
  const report = await check(url, { quick: true, ...options });
  return { calls, names: [...new Set(calls.map(({ name }) => name))], report };
}

test("at most ten read-only tools are called, a few times each, and the report lists them", async () => {
  const { calls, names, report } = await callsUnder({});
  expect(names).toHaveLength(10);
  expect(names.filter((name) => !name.startsWith("read-"))).toEqual([]);
  for (const name of names) {
    const times = calls.filter((call) => call.name === name).length;
    expect(report.calls).toContainEqual({ tool: name, times });
  }
  // One tool stands for the place tools/call, and this server serves every probe that it gets.
  const [most, next] = report.calls.map(({ times }) => times).sort((a, b) => b - a);
  expect(most).toBeLessThanOrEqual(10);
  expect(next).toBeLessThanOrEqual(5);
  const urls = calls.flatMap((call) => Object.values(call.arguments ?? {}));
  expect(urls.filter((url) => typeof url === "string" && !url.endsWith(".invalid"))).toEqual([]);
});

test("calls can be switched off, and the report names the flag", async () => {
  const { calls, report } = await callsUnder({ calls: false });
  expect(calls).toEqual([]);
  expect(report.results.some(({ unlock }) => unlock?.includes("--no-calls"))).toBe(true);
});

test("a tool that may write is called only when it is allowed by name", async () => {
  const toolArgs = { erase: { url: "given" }, unmarked: { url: "given" } };
  const { calls, names } = await callsUnder({ allowTools: ["erase"], toolArgs });
  expect(calls).toContainEqual(
    expect.objectContaining({ name: "erase", arguments: toolArgs.erase }),
  );
  expect(names).not.toContain("unmarked");
});

test("the demo's books stay empty in every revision", async () => {
  const demo = await startDemo();
  onTestFinished(demo.close);
  await check(demo.url, { revision: "all", quick: true, explore: 10 });
  expect(demo.book).toEqual({ holds: [], notes: [] });
});

test("credentials reach the server, and neither the report nor the capture", async () => {
  const seen = new Set();
  const first = (message, response, { headers }) => {
    seen.add(headers.authorization);
    // A server that repeats what it was sent, in an answer that becomes evidence.
    return message?.method === "ping" && response.writeHead(500).end(JSON.stringify(headers));
  };
  const url = `${await serving(plainHandler({ first }))}?api_key=query-secret-1`;
  const headers = { Authorization: "Bearer token-secret-2", "X-Tenant": "header-secret-3" };
  const capture = join(scratch(), "capture.jsonl");
  const report = await check({ url, headers }, { quick: true, capture });
  expect(seen).toContain(headers.Authorization);
  expect(JSON.stringify(report)).toContain("x-tenant");
  expect(JSON.stringify(report) + readFileSync(capture, "utf8")).not.toMatch(/-secret-\d/);
});

test("a redirect to another origin is not followed", async () => {
  let visits = 0;
  const elsewhere = await serving((_, response) => response.end(String(++visits)));
  await check(
    await serving((_, response) => response.writeHead(307, { location: elsewhere }).end()),
  );
  expect(visits).toBe(0);
});
