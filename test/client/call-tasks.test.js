import { PassThrough } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { judge } from "../../src/api/judge.ts";
import { formFiller } from "../../src/cli/forms.ts";
import { Caller } from "../../src/client/call/caller.ts";
import { editResult, onMethod, RpcError } from "../../src/server/demo/wrap.ts";
import { witness } from "../support/command.js";
import { cutterFor } from "../support/cutter.js";
import { complaints, demoUrl } from "../support/demo.js";
import { recorded } from "../support/disputes/client.js";

const REVISIONS = ["2026-07-28", "2025-11-25"];
const accepting = (content) => () => ({ action: "accept", content });
const textOf = ({ result }) => result.content[0].text;

/** A demo with tasks, and the methods that it is sent. */
async function taskDemo(...layers) {
  const methods = [];
  const spy = onMethod(/./, (call, proceed) => (methods.push(call.method), proceed()));
  const url = await demoUrl({ modules: [spy, ...layers, "tasks"] });
  return { url, count: (method) => methods.filter((one) => one === method).length };
}

function callerOf(url, options) {
  const caller = new Caller({ url }, { firstWaitMs: 5, ...options });
  onTestFinished(() => caller.close());
  return caller;
}

test.for(REVISIONS)("in %s a broken connection resumes the polling", async (revision) => {
  const { url, count } = await taskDemo();
  const cutter = await cutterFor(url);
  const outcome = await callerOf(cutter.url, { revision }).call("audit_orders", undefined, {
    onTask({ status }) {
      if (status !== "working") return;
      cutter.down = true;
      cutter.cut();
    },
    onNotice: () => (cutter.down = false),
  });
  expect(outcome).toMatchObject({ outcome: "result", taskId: expect.any(String) });
  expect(textOf(outcome)).toMatch(/^There are \d+ orders/);
  expect(count("tools/call")).toBe(1);
});

test("a task that is out of reach can be followed later, without a second call", async () => {
  const { url, count } = await taskDemo();
  const cutter = await cutterFor(url);
  const onTask = () => ((cutter.down = true), cutter.cut());
  const lost = await callerOf(cutter.url, { retries: 1 }).call("count_orders", {}, { onTask });
  expect(lost).toMatchObject({ outcome: "unanswered" });
  expect(lost.message).toContain(`--task ${lost.taskId}`);
  const later = await witness(["call", "--tool", "count_orders", "--task", lost.taskId, url]);
  expect(later).toMatchObject({ code: 0, stdout: expect.stringContaining("orders.") });
  expect(count("tools/call")).toBe(1);
});

const ending = (change) => editResult("tasks/get", (task) => Object.assign(task, change));
const forgetful = onMethod("tasks/get", () => Promise.reject(new RpcError(-32602, "Gone.")));
const writing = { setup: ({ tools }) => tools.forEach((tool) => delete tool.listing.annotations) };

test.for([
  ["error", ending({ status: "failed", error: { code: -32603, message: "No." } })],
  ["tool-error", ending({ status: "completed", result: { content: [], isError: true } })],
  ["unanswered", ending({ status: "cancelled" })],
  ["unanswered", ending({ status: "completed", result: undefined })],
  ["unanswered", ending({ status: "working", ttlMs: 1 })],
  ["unanswered", forgetful],
  [
    "input-required",
    ending({ status: "input_required", inputRequests: { a: { method: "roots/list" } } }),
  ],
])("a task can end as %s (%#)", async ([outcome, layer]) => {
  const { url } = await taskDemo(layer);
  expect(await callerOf(url).call("count_orders")).toMatchObject({ outcome });
});

test("a lost task of a tool that may write is uncertain", async () => {
  const url = await demoUrl({ modules: [forgetful, writing, "tasks"] });
  expect(await callerOf(url).call("count_orders")).toMatchObject({ outcome: "uncertain" });
});

test("a task's question is put once, and the whole session conforms", async () => {
  const url = await demoUrl({ freedoms: ["tasks/update-delayed"] });
  const asked = [];
  const onElicit = ({ message }) => (asked.push(message), accepting({ auditor: "Ada" })());
  const file = await recorded(url, async (through) => {
    expect(textOf(await callerOf(through, { onElicit }).call("audit_orders"))).toContain("by Ada");
  });
  expect(asked).toEqual(["Who signs the audit?"]);
  expect(complaints(await judge(file))).toEqual([]);
});

test.for(REVISIONS)("in %s --answer fills in a form", async (revision) => {
  const words = ["--tool", "quote_delivery", "--revision", revision, await demoUrl()];
  const answer = '{"postcode": "N1", "unasked": 1}';
  expect((await witness(["call", "--answer", answer, ...words])).stdout).toContain("to N1");
});

test.for([
  ["decline", 0, /No postcode/],
  ['{"postcode": 7}', 3, /with postcode[^]*does not fit the form/],
  ["N1", 2, /--answer is not a JSON object/],
])("--answer %s exits with %i", async ([answer, code, text]) => {
  const ran = await witness([
    "call",
    "--tool",
    "quote_delivery",
    "--answer",
    answer,
    await demoUrl(),
  ]);
  expect(ran.code).toBe(code);
  expect(ran.stdout + ran.stderr).toMatch(text);
});

const properties = {
  count: { type: "integer", minimum: 1 },
  gift: { type: "boolean", default: false },
  sizes: { type: "array", items: { type: "string", enum: ["S", "M"] } },
  note: { type: "string" },
};

test.for([
  [
    "\n\n0\n2\n\nS, M\n\n",
    { action: "accept", content: { count: 2, gift: false, sizes: ["S", "M"] } },
  ],
  ["no\n", { action: "decline" }],
  ["yes\n2\n", { action: "cancel" }],
])("at a terminal, %j gives %j", async ([typed, answer]) => {
  const terminal = { input: new PassThrough().end(typed), output: new PassThrough() };
  const fill = formFiller(undefined, new AbortController().signal, terminal);
  const requestedSchema = { type: "object", properties, required: ["count"] };
  expect(await fill({ message: "How many?\u001b[2J", requestedSchema })).toEqual(answer);
  const shown = String(terminal.output.read());
  expect(shown).toContain("The server asks: How many?");
  expect(shown).not.toContain("\u001b[2J");
});
