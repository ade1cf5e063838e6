import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Caller } from "../../src/client/call/caller.ts";
import { safetyOf } from "../../src/client/call/safety.ts";
import { waitAfter } from "../../src/client/reach.ts";
import { startDemo } from "../../src/api/demo.ts";
import {
  addTool,
  emptyAnswer,
  intercept,
  messageIn,
  never,
  onMethod,
} from "../../src/server/demo/wrap.ts";
import { progress } from "../../src/server/kit/call.ts";
import { bin, scratch, witness } from "../support/command.js";
import { cutterFor } from "../support/cutter.js";

const HOLD = { order_id: "A-1001", idempotency_key: "k-1" };
const NOTE = { order_id: "A-1001", text: "once" };

async function demoWith(options, ...layers) {
  const demo = await startDemo({ ...options, modules: layers });
  onTestFinished(() => demo.close());
  return demo;
}

function callerOf(url, options) {
  const caller = new Caller({ url }, { firstWaitMs: 5, ...options });
  onTestFinished(() => caller.close());
  return caller;
}

/** A demo whose first calls are carried out, and then lose their connection before the answer. */
async function cutDemo(revision, cuts = 1) {
  const calls = [];
  const layer = onMethod("tools/call", async (call, proceed) => {
    calls.push(call);
    const result = await proceed();
    if (calls.length > cuts) return result;
    cutter.cut();
    return never();
  });
  const demo = await demoWith({ revision }, layer, {
    setup: ({ http }) => (http.resumable = false),
  });
  const cutter = await cutterFor(demo.url);
  return { calls, book: demo.book, url: cutter.url };
}

/** Answers the first calls at the HTTP level, and notes when each came. */
function turnAway(...answers) {
  const times = [];
  const layer = intercept(
    (request) => messageIn(request)?.method === "tools/call" && answers[times.push(Date.now()) - 1],
  );
  return { times, layer };
}

describe.each(["2026-07-28", "2025-11-25", "2024-11-05"])(
  "when the connection is cut in %s",
  (revision) => {
    test("a read-only call is retried under a new id", async () => {
      const { url, calls } = await cutDemo(revision);
      const { outcome, attempts } = await callerOf(url).call("list_holds");
      expect([outcome, calls.length]).toEqual(["result", 2]);
      expect([attempts[0].fate, attempts.at(-1).fate]).toEqual(["broken", "answered"]);
      expect(attempts[0].id).not.toBe(attempts.at(-1).id);
    });

    test("a keyed write is retried with its key, and makes one hold", async () => {
      const { url, calls, book } = await cutDemo(revision, 2);
      expect(await callerOf(url).call("place_hold", HOLD)).toMatchObject({
        outcome: "result",
        safety: "idempotency-key",
      });
      expect(calls.map(({ params }) => params.arguments)).toEqual([HOLD, HOLD, HOLD]);
      expect(book.holds).toHaveLength(1);
    });

    test("an unkeyed write is not sent again, and the message names a tool to check with", async () => {
      const { url, calls, book } = await cutDemo(revision);
      const { code, stdout } = await witness([
        "call",
        "--tool",
        "add_note",
        "--args",
        JSON.stringify(NOTE),
        url,
      ]);
      expect(code).toBe(3);
      expect(stdout).toMatch(
        /was sent, but .*uncertain.*not sent again.*read-only tool list_notes/,
      );
      expect([calls.length, book.notes.length]).toEqual([1, 1]);
    });
  },
);

test("a keyed write that never gets through stays uncertain", async () => {
  const { url, calls } = await cutDemo("2026-07-28", Infinity);
  const outcome = await callerOf(url, { retries: 2 }).call("place_hold", HOLD);
  expect(outcome).toMatchObject({
    outcome: "uncertain",
    message: expect.stringContaining("same idempotency_key"),
  });
  expect([calls.length, outcome.checkWith[0]]).toEqual([3, "list_holds"]);
});

test("a key that the schema does not declare is not trusted", async () => {
  const { url, calls } = await cutDemo("2026-07-28");
  const notices = [];
  const options = { idempotencyKey: "nonce", onNotice: (text) => notices.push(text) };
  const { outcome } = await callerOf(url).call(
    "add_note",
    { ...NOTE, nonce: "n", idempotency_key: "k" },
    options,
  );
  expect([outcome, calls.length, notices]).toEqual([
    "uncertain",
    1,
    [expect.stringContaining("does not declare nonce")],
  ]);
});

test("a write whose stream is cut for good is not taken for one that never left", async () => {
  const layer = onMethod("tools/call", async (call, proceed) => {
    await proceed();
    progress(call, { progress: 1 });
    return never();
  });
  const demo = await demoWith({ revision: "2025-11-25" }, layer);
  const outcome = await callerOf(demo.url).call("add_note", NOTE, {
    onProgress: () => demo.close(),
  });
  expect(outcome).toMatchObject({ outcome: "uncertain", attempts: [{ fate: "broken" }] });
});

test("a write that never left is sent once the server is back", async () => {
  let second;
  const closing = {
    async http(request, next) {
      const answer = await next(request);
      return { ...answer, headers: [...answer.headers, ["Connection", "close"]] };
    },
  };
  const first = await demoWith({}, closing);
  const caller = callerOf(first.url, { retries: 20, longestWaitMs: 200 });
  const tools = await caller.tools();
  await first.close();
  // The server goes down between the list and the call.
  caller.tools = async () => tools;
  const onNotice = () => (second ??= demoWith({ port: Number(new URL(first.url).port) }));
  const { outcome, attempts } = await caller.call("add_note", NOTE, { onNotice });
  expect([outcome, attempts[0].fate, (await second).book.notes.length]).toEqual([
    "result",
    "unsent",
    1,
  ]);
});

test("Retry-After is waited for, and a 429 makes even a write safe to send again", async () => {
  const { times, layer } = turnAway(emptyAnswer(429, [["Retry-After", "1"]]));
  const demo = await demoWith({}, layer);
  expect((await callerOf(demo.url).call("add_note", NOTE)).outcome).toBe("result");
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);
  expect(demo.book.notes).toHaveLength(1);
});

test.each([
  ["a gateway's 502", emptyAnswer(502), "add_note", "uncertain", 1],
  ["a gateway's 502", emptyAnswer(502), "list_notes", "result", 2],
  ["a 401", emptyAnswer(401), "list_notes", "unanswered", 1],
  [
    "a Retry-After of an hour",
    emptyAnswer(429, [["Retry-After", "3600"]]),
    "list_notes",
    "unanswered",
    1,
  ],
  ["a lost session", emptyAnswer(404), "add_note", "result", 2],
])("after %s (%#)", async (_, answer, tool, outcome, sent) => {
  const { times, layer } = turnAway(answer);
  const demo = await demoWith({ revision: "2025-06-18" }, layer);
  expect(await callerOf(demo.url).call(tool, tool === "add_note" ? NOTE : {})).toMatchObject({
    outcome,
  });
  expect(times).toHaveLength(sent);
});

test("a write that runs out of time is uncertain", async () => {
  const demo = await demoWith({});
  const outcome = await callerOf(demo.url, { timeoutMs: 2000 }).call("add_note", {
    ...NOTE,
    duration_ms: 600_000,
  });
  expect(outcome).toMatchObject({
    outcome: "uncertain",
    message: expect.stringContaining("within 2 s"),
  });
});

test.each([
  ["read", 0, 2],
  ["write", 3, 1],
])("on stdio, a server that dies during a %s", async (tool, code, calls) => {
  const log = join(scratch(), "calls");
  const server = `
    require("readline").createInterface(process.stdin).on("line", (line) => {
      const { id, method } = JSON.parse(line);
      const inputSchema = { type: "object" };
      const tools = [{ name: "read", inputSchema, annotations: { readOnlyHint: true } }, { name: "write", inputSchema }];
      if (method === "tools/call") {
        require("fs").appendFileSync(process.argv[1], "x");
        if (require("fs").statSync(process.argv[1]).size === 1) process.exit(1);
      }
      const result = { protocolVersion: "2025-11-25", capabilities: { tools: {} }, tools, content: [] };
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
    });`;
  expect(
    await witness(["call", "--tool", tool, "--", process.execPath, "-e", server, log]),
  ).toMatchObject({ code });
  expect(existsSync(log) && readFileSync(log).length).toBe(calls);
});

test.each(["2026-07-28", "2025-06-18"])(
  "progress goes to stderr and the result to stdout, on stdio in %s",
  async (revision) => {
    const demo = [process.execPath, bin, "demo", "serve", "--stdio", "--revision", revision];
    const { code, stdout, stderr } = await witness([
      "call",
      "--tool",
      "export_orders",
      "--format",
      "json",
      "--",
      ...demo,
    ]);
    expect([code, JSON.parse(stdout).result.content[0].text]).toEqual([
      0,
      expect.stringContaining("Desk lamp"),
    ]);
    expect(stderr).toContain("progress 5/5");
  },
);

test("--verbose sets each header beside its field, and shows no secret", async () => {
  const { url } = await demoWith({});
  const words = [
    "-v",
    "--tool",
    "search_orders",
    "--args",
    '{"region":"東京"}',
    "-H",
    "Authorization: Bearer t0ps3cret",
  ];
  const { stderr } = await witness(["call", ...words, url]);
  expect(stderr).toMatch(/Mcp-Name: search_orders +← \.params\.name = "search_orders"/);
  expect(stderr).toContain(
    '=?base64?5p2x5Lqs?=  ← .params.arguments.region = "東京" (x-mcp-header, Base64)',
  );
  expect(stderr).toContain("Authorization: Bearer REDACTED-1");
});

test("arguments go out as they were written, so a huge id keeps its digits", async () => {
  const bodies = [];
  const { url } = await demoWith(
    {},
    intercept(({ body }) => void bodies.push(body)),
    addTool({ inputSchema: { type: "object" } }),
  );
  await witness(["call", "--tool", "extra", "--args", "@-", url], {
    input: '\uFEFF{"id":\r\n 12345678901234567891}',
  });
  expect(bodies.at(-1)).toContain('"arguments":{"id":12345678901234567891}');
});

test.each([
  [["--tool", "getorder"], 2, /no tool "getorder"[^]*It offers: get_order, /],
  [
    ["--tool", "get_order", "--args", "{id:1}"],
    2,
    /not a JSON object[^]*order_id \(string, required\)[^]*add_note/,
  ],
  [["--tool", "get_order", "--args", "[]"], 2, /not a JSON object/],
  [["--tool", "get_order"], 1, /order_id/],
])("call %j says what is wrong", async (words, code, text) => {
  const done = await witness(["call", ...words, (await demoWith({})).url]);
  expect([done.code, done.stderr + done.stdout]).toEqual([code, expect.stringMatching(text)]);
});

test.each([
  [{ idempotencyKey: "k" }, undefined, "idempotency-key"],
  [{ "Idempotency-Key": 7 }, undefined, "idempotency-key"],
  [{ dedupe_key: "k" }, undefined, "idempotency-key"],
  [{ idempotency_key: "" }, undefined, "none"],
  [{ request_id: "r" }, undefined, "none"],
  [{ request_id: "r" }, "request_id", "idempotency-key"],
  [{ options: { once: "k" } }, "options.once", "idempotency-key"],
])("a declared %j with --idempotency-key %s gives %s", (args, named, kind) => {
  const schemaOf = (value) =>
    typeof value === "object"
      ? { properties: Object.fromEntries(Object.entries(value).map(([k, v]) => [k, schemaOf(v)])) }
      : {};
  const inputSchema = { $ref: "#/$defs/args", $defs: { args: schemaOf(args) } };
  expect(safetyOf([{ inputSchema, annotations: { idempotentHint: true } }], args, named).kind).toBe(
    kind,
  );
});

test("waits double, are jittered, and stop growing", () => {
  const waits = (random) =>
    [1, 2, 3, 2000].map((failures) => waitAfter(failures, { random: () => random }));
  expect([waits(0), waits(1)]).toEqual([
    [100, 200, 400, 15_000],
    [200, 400, 800, 30_000],
  ]);
});
