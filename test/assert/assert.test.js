import { AssertionError } from "node:assert";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { assertConforms as imported } from "../../src/assert/assert.ts";
import { startDemo } from "../../src/api/demo.ts";
import { projectWith } from "../support/assert-suites.js";
import { run, scratch } from "../support/command.js";
import { report, result } from "../support/reports.js";

const { assertConforms: required } = createRequire(import.meta.url)("mcp-witness/assert");

describe.each(Object.entries({ imported, required }))("when %s", (_, assertConforms) => {
  test("a fault throws its evidence, until a baseline accepts it", async () => {
    const demo = await startDemo({ faults: ["http/header-name-case"] });
    onTestFinished(demo.close);
    const finished = [];
    const options = {
      only: ["http/header-name-case"],
      onProgress: ({ check }) => finished.push(check),
    };
    const error = await assertConforms(demo.url, options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(AssertionError);
    expect(error.message).toMatch(/^1 MUST is broken[^]*one spelling only[^]*curl /);
    expect(error.report.summary.verdicts.fail).toBe(1);
    expect(finished).toContain("http/header-name-case");

    const baseline = join(scratch(), "known.json");
    await assertConforms(error.report, { baseline, updateBaseline: true });
    const { results } = await assertConforms(demo.url, { ...options, baseline });
    expect(results.filter(({ accepted }) => accepted)).toHaveLength(1);
  });

  test("no verdict is no pass", async () => {
    await expect(assertConforms({ command: [process.execPath, "-e", ""] })).rejects.toThrow(
      "No verdict",
    );
    await expect(assertConforms(report([result("a/b", "skip")]))).rejects.toThrow(
      "nothing was judged",
    );
  });

  test("wrong usage keeps its next step", async () => {
    const rejection = assertConforms(report([]), { baseline: join(scratch(), "none.json") });
    await expect(rejection).rejects.toMatchObject({
      name: "WitnessError",
      next: expect.any(String),
    });
  });
});

test("it works in node:test", async () => {
  const imports =
    'import test from "node:test"; import { assertConforms } from "mcp-witness/assert";';
  const cwd = projectWith("server.test.mjs", imports);
  const { code, stdout } = await run(
    process.execPath,
    ["--test", "--test-reporter=tap", "server.test.mjs"],
    { cwd },
  );
  expect(code).toBe(1);
  expect(stdout).toMatch(/^ok 1 - clean[^]*^not ok 2 - faulty[^]*content\/base64/m);
});
