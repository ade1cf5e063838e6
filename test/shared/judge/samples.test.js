import { join } from "node:path";
import { expect, test } from "vitest";
import { exitCodeOf, judge } from "../../../src/index.ts";
import { resultOf } from "../../support/demo.js";
import { harDir } from "../../support/outside.js";

const judged = (name) => judge(join(harDir, "../sessions", name));

test("a result that breaks only a format gets an advisory that names the field", async () => {
  const report = await judged("output-against-its-format.jsonl");
  expect(exitCodeOf(report)).toBe(0);
  expect(resultOf(report, "tools/structured-portable")).toMatchObject({
    verdict: "advisory",
    message: expect.stringContaining('structuredContent.closes must have the format "date-time"'),
  });
});

test("a fetch of OAuth metadata at a custom path is no MCP request", async () => {
  const report = await judged("login-with-a-custom-metadata-path.har");
  expect(resultOf(report, "client/get-accept").verdict).toBe("pass");
  expect(report.results.filter((r) => r.party === "client" && r.verdict === "fail")).toEqual([]);
});
