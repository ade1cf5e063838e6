// The repro of a real failure shows the fault again, and shows it gone once it is mended.
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { check, judge } from "../../src/index.ts";
import { reproOf } from "../../src/script/shell/repro.ts";
import { bin, listening, run, scratch, start } from "../support/command.js";
import { demoUrl, resultOf } from "../support/demo.js";
import { python } from "../support/outside.js";
import { SERVERS } from "../support/servers/index.js";

async function faultIn(target, id, options) {
  const report = await check(target, { only: [id], ...options });
  const found = report.results.find(({ check, fix }) => check === id && fix);
  // Over HTTP, the last answer alone.
  const sh = async (script, args = []) =>
    (await run("sh", ["-c", script, "repro", ...args])).stdout.split(/^(?=HTTP\/1)/m).at(-1);
  return {
    again: await sh(found.evidence.repro),
    against: (...args) =>
      sh(
        reproOf(found.evidence.trial, report.target, {
          arguments: true,
          control: found.evidence.control,
        }),
        args,
      ),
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

const crashing = (when) => `let doomed = false;
  readline.createInterface(process.stdin).on("line", (line) => {
    const { id, method, params } = JSON.parse(line);
    if (method === "tools/list" && doomed) process.exit(1);
    if (method === "${when}") doomed = true;
    const hello = { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: method === "initialize" ? hello : {} }));
  })`;

test.each([[{ method: "notifications/roots/list_changed" }], [{ id: 2, method: "ping" }]])(
  "the repro of a crash also sends the line before it, %j",
  async (cause) => {
    const capture = join(scratch(), "crash.jsonl");
    const params = {
      protocolVersion: "2025-11-25",
      capabilities: {},
      clientInfo: { name: "a", version: "1" },
    };
    const command = [process.execPath, "-e", crashing(cause.method)];
    const recorder = start(process.execPath, [bin, "record", "--out", capture, "--", ...command]);
    const answers = createInterface(recorder.child.stdout)[Symbol.asyncIterator]();
    for (const message of [
      { id: 1, method: "initialize", params },
      { method: "notifications/initialized" },
      cause,
      { id: 3, method: "tools/list" },
    ]) {
      recorder.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
      if (message.id) await answers.next();
    }
    await recorder.done;
    const { evidence } = resultOf(await judge(capture), "jsonrpc/request-answered");
    const { stderr } = await run("sh", ["-c", reproOf(evidence.trial, { kind: "stdio", command })]);
    expect(stderr).toContain("The server has exited.");
  },
);
