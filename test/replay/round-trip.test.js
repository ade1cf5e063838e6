// What `check --fixtures` writes, `replay` must run to the same verdicts.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { check, replay, startDemo, writeFixtures } from "../../src/index.ts";
import { bin, root, scratch } from "../support/command.js";

async function http(...faults) {
  const { url, close } = await startDemo({ faults });
  onTestFinished(close);
  return { url };
}

const stdio = { command: [process.execPath, bin, "demo", "serve", "--stdio"] };

async function fixturesOf(target) {
  const folder = scratch();
  expect(writeFixtures(folder, await check(target, { quick: true })).length).toBeGreaterThan(3);
  return folder;
}

async function notPassing(folder, against) {
  const { results } = await replay([folder], { against });
  return results.filter(({ verdict }) => verdict !== "pass").map(({ check }) => check);
}

test("a faulty server's fixtures fail on it, and pass on a mended one elsewhere", async () => {
  const faulty = await http("http/header-name-case");
  const folder = await fixturesOf(faulty);
  expect((await notPassing(folder, faulty)).join()).toContain("fixture/http-header-name-case.");
  expect(await notPassing(folder, await http())).toEqual([]);
});

test("an official server passes the fixtures of what it passed", async () => {
  const main = "node_modules/@modelcontextprotocol/server-everything/dist/index.js";
  const official = { command: [process.execPath, join(root, main), "stdio"] };
  const report = await check(official, { quick: true, only: ["jsonrpc", "meta"] });
  const folder = scratch();
  const results = report.results.filter(({ verdict }) => verdict === "pass");
  expect(writeFixtures(folder, { ...report, results }).length).toBeGreaterThan(2);
  expect(await notPassing(folder, official)).toEqual([]);
});

test("a clean server passes its own fixtures over stdio", async () => {
  expect(await notPassing(await fixturesOf(stdio), stdio)).toEqual([]);
});
