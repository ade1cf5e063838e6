import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Caller } from "../../src/client/call/caller.ts";
import { diffFiles, differs } from "../../src/diff/diff.ts";
import { recordHttp } from "../../src/record/proxy.ts";
import { startDemo } from "../../src/api/demo.ts";
import { fileOf } from "../support/captures.js";
import { scratch, witness } from "../support/command.js";

async function captureOf({ revision = "2025-11-25", order = "A-1001", headers } = {}) {
  const demo = await startDemo();
  const out = join(scratch(), "capture.jsonl");
  const proxy = await recordHttp({ url: demo.url }, { out });
  const caller = new Caller({ url: proxy.url, headers }, { revision });
  await caller.call("get_order", { order_id: order });
  for (const part of [caller, proxy, demo]) await part.close();
  return out;
}

test("two runs of one session differ in nothing, though ports, times and session ids do", async () => {
  const { code, stdout } = await witness([
    "diff",
    "--exit-code",
    await captureOf(),
    await captureOf(),
  ]);
  expect([code, stdout]).toEqual([0, expect.stringContaining("No differences")]);
});

test("an argument and a header show, the header only once and without its secret", async () => {
  const other = await captureOf({
    order: "A-1003",
    headers: { Authorization: "Bearer t0ps3cret" },
  });
  const rows = (await diffFiles(await captureOf(), other)).rows.filter(differs);
  expect(rows.filter(({ section }) => !section.startsWith("answer"))).toEqual([
    { section: "initialize", what: "header authorization", a: null, b: "Bearer <secret>" },
    {
      section: "tools/call get_order",
      what: ".params.arguments.order_id",
      a: '"A-1001"',
      b: '"A-1003"',
    },
  ]);
});

test("--first shows the revision and the mirrored headers", async () => {
  const files = [await captureOf(), await captureOf({ revision: "2026-07-28" })];
  const { code, stdout } = await witness(["diff", "--first", "--exit-code", ...files]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/≠ revision +2025-11-25 +2026-07-28/);
  expect(stdout).toMatch(/≠ mirrored headers +none +mcp-method, mcp-protocol-version/);
});

test("two reports differ in their verdicts, and a report and a capture cannot be compared", async () => {
  const reportOf = async (faults) => {
    const demo = await startDemo({ faults });
    onTestFinished(() => demo.close());
    return fileOf(
      (await witness(["check", "--format", "json", "--only", "http/header-name-case", demo.url]))
        .stdout,
    );
  };
  const [clean, faulty] = await Promise.all([reportOf([]), reportOf(["http/header-name-case"])]);
  expect((await diffFiles(clean, clean)).differs).toBe(false);
  const { rows } = await diffFiles(clean, faulty);
  expect(rows.find(({ section }) => section === "Checks")).toMatchObject({
    what: expect.stringContaining("http/header-name-case"),
    a: "pass",
    b: "fail",
  });
  await expect(diffFiles(clean, await captureOf())).rejects.toThrow(/is a report, and .* is not/);
});

test("a file with no MCP in it gets no verdict", async () => {
  const page = fileOf("GET / HTTP/1.1\nHost: h\n\nHTTP/1.1 200 OK\nContent-Type: text/html\n\n");
  expect(await witness(["diff", page, page])).toMatchObject({ code: 3 });
});
