// The repro of a real failure shows the fault again, and shows it gone once it is mended.
import { expect, test } from "vitest";
import { check } from "../../src/api/check.ts";
import { reproOf } from "../../src/script/shell/repro.ts";
import { bin, listening, run } from "../support/command.js";
import { demoUrl } from "../support/demo.js";
import { python } from "../support/outside.js";
import { SERVERS } from "../support/servers/index.js";

async function faultIn(target, id, options) {
  const report = await check(target, { only: [id], ...options });
  const found = report.results.find(({ check, fix }) => check === id && fix);
  const sh = async (script, args = []) =>
    (await run("sh", ["-c", script, "repro", ...args])).stdout;
  return {
    again: await sh(found.evidence.repro),
    against: (...args) =>
      sh(reproOf(found.evidence.trial, report.target, { arguments: true }), args),
  };
}

test.each([
  ["http/header-name-case", "2025-11-25", /^HTTP\/1.1 404/],
  ["content/base64", "2026-07-28", /"data":"data:image/],
  ["content/base64", "2024-11-05", /"data":"data:image/],
  ["http/chunked-body", "2025-11-25", /^HTTP\/1.1 4/],
  ["http/header-order", "2026-07-28", /^HTTP\/1.1 4/],
  ["http/get-stream-first", "2025-11-25", /^HTTP\/1.1 4/],
  ["lifecycle/pause", "2025-11-25", /^HTTP\/1.1 400/],
  ["sessions/ended-gets-404", "2025-11-25", /^HTTP\/1.1 400/],
])("%s over HTTP in %s", async (id, revision, symptom) => {
  const { again, against } = await faultIn(await demoUrl({ revision, faults: [id] }), id);
  expect(again).toMatch(symptom);
  const mended = await against(await demoUrl({ revision }));
  expect(mended).toMatch(/^HTTP\/1.1 \d/);
  expect(mended).not.toMatch(symptom);
});

// Request 2 is the control, and request 3 the one that is split or joined.
const UNANSWERED = /^(?![^]*"id":3,"result")[^]*"id":2,"result"/;

test.each([
  ["content/base64", /"data":"data:image/],
  ["stdio/split-message", UNANSWERED],
  ["stdio/joined-messages", UNANSWERED],
  ["jsonrpc/unknown-method", /-32603/],
])("%s over stdio", async (id, symptom) => {
  const clean = [process.execPath, bin, "demo", "serve", "--stdio"];
  const { again, against } = await faultIn({ command: [...clean, "--fault", id] }, id);
  expect(again).toMatch(symptom);
  const mended = await against(...clean);
  expect(mended).toContain('"jsonrpc":"2.0"');
  expect(mended).not.toMatch(symptom);
});

test("a failure that comes now and then is tried for until it shows", async () => {
  const id = "jsonrpc/by-hand";
  const { again } = await faultIn(await demoUrl({ faults: [id] }), id, { repeat: 20 });
  expect(again).toMatch(/^HTTP\/1.1 500/);
});

test.each([
  ["everything", "http", "http/foreign-origin", /^HTTP\/1.1 200/],
  ["everything", "http", "sessions/ended-gets-404", /^HTTP\/1.1 400/],
  ["everything", "stdio", "logging/invalid-level", /"code":-32603/],
  ["python", "http", "jsonrpc/id-echoed", /"id":"server-error"/],
])("the official %s server over %s shows %s again", async (name, transport, id, symptom) => {
  const command = SERVERS[name](transport, python);
  const target =
    transport === "stdio" ? { command } : (await listening(command[0], command.slice(1))).url;
  expect((await faultIn(target, id)).again).toMatch(symptom);
});
