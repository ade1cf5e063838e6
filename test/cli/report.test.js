import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv/dist/2020.js";
import { expect, test } from "vitest";
import { destinationsOf } from "../../src/cli/destinations.ts";
import { FORMATS } from "../../src/report/formats.ts";
import { matrixOf } from "../../src/report/matrix.ts";
import { root, run, scratch, witness } from "../support/command.js";
import { oneOfEach, report, reportHolding, stored } from "../support/reports.js";

function setUp(content = report(oneOfEach())) {
  const cwd = scratch();
  stored(cwd, "in.json", content);
  return { cwd, render: (args, env) => witness(["report", "in.json", ...args], { cwd, env }) };
}

test.each([
  [{}, "terminal"],
  [{ format: ["json"] }, "json"],
  [{ format: ["json"], output: ["out"] }, "json>out terminal"],
  [{ format: ["sarif"], output: ["a.json"] }, "sarif>a.json terminal"],
  [{ format: ["json"], output: ["a.html"] }, "html>a.html json"],
  [{ format: ["junit", "html"], output: ["b.html", "a"] }, "html>b.html junit>a terminal"],
  [
    { output: ["a.sarif.json", "markdown=step", "a.txt"] },
    "sarif>a.sarif.json markdown>step terminal>a.txt terminal",
  ],
  [{ output: ["json=-"] }, "json"],
])("%j writes %s", (flags, expected) => {
  const words = destinationsOf(flags, FORMATS).map(({ format, path }) =>
    path ? `${format}>${path}` : format,
  );
  expect(words.join(" ")).toBe(expected);
});

test("one run writes every format, and exits as the report says", async () => {
  const { cwd, render } = setUp();
  const starts = { json: "{", xml: "<?xml", sarif: '{\n  "$schema"', md: "## ", html: "<!doctype" };
  const { code, stdout } = await render(
    Object.keys(starts).flatMap((end) => ["-o", `new/r.${end}`]),
  );
  expect([code, stdout]).toEqual([1, expect.stringContaining("1 MUST is broken")]);
  for (const [ending, start] of Object.entries(starts)) {
    expect(readFileSync(join(cwd, `new/r.${ending}`), "utf8").slice(0, start.length)).toBe(start);
  }
});

test("colour is for a terminal, and NO_COLOR wins", async () => {
  const { render } = setUp();
  expect((await render([], { NO_COLOR: "", FORCE_COLOR: "1" })).stdout).toContain("\x1b[31m");
  expect((await render([], { NO_COLOR: "1", FORCE_COLOR: "1" })).stdout).not.toContain("\x1b");
  expect((await render([], { NO_COLOR: "", FORCE_COLOR: undefined })).stdout).not.toContain("\x1b");
});

test.each([
  [["-o", "in.json/x.html"], "part of the path is not a folder"],
  [["-o", "html=."], "it is a folder"],
  [["-o", "x.pdf"], "does not say which format"],
  [["-o", "in.json"], "both read and written"],
  [["--format", "json,html"], "Two formats would go to stdout"],
  [["--format", "pdf"], "Give one of"],
  [["--baseline", "none.json"], "Add --update-baseline"],
  [["--update-baseline"], "--baseline FILE"],
  [["--spec-dir", "nowhere"], "nowhere"],
])("%j is refused before anything is done", async (args, message) => {
  const { cwd, render } = setUp();
  const { code, stdout, stderr } = await render(["-o", "first.md", ...args]);
  expect([code, stdout, existsSync(join(cwd, "first.md"))]).toEqual([2, "", false]);
  expect(stderr).toContain(message);
});

test("a baseline with a misspelt check is refused, with its line", async () => {
  const { cwd, render } = setUp();
  stored(cwd, "known.json", { format: 1, accepted: [{ check: "http/hedaer", reason: "r" }] });
  const { code, stderr } = await render(["--baseline", "known.json"]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/known\.json:5: .*no such check/)]);
});

const valid = JSON.stringify(report(oneOfEach()), null, 2);

test.each([
  ["", "the file is empty"],
  [valid.slice(0, 900), /in\.json:\d+: /],
  ["[1]", "is not a report"],
  ['{"kind":"mcp-witness-capture"}\n{}', "is a capture"],
  [valid.replace('"format": 1', '"format": 2'), "has format 2"],
  [
    valid.replace('"verdict": "warn"', '"verdict": "meh"'),
    /:\d+: \.results\[4\]\.verdict is wrong/,
  ],
  ["[".repeat(9000), "nested deeper"],
])("file %# that is no report gets its cause", async (content, message) => {
  const { code, stderr } = await setUp(content).render([]);
  expect(code).toBe(2);
  expect(stderr).toMatch(message);
});

test("a report that PowerShell saved reads the same", async () => {
  const saved = Buffer.from(`\ufeff${valid.replaceAll("\n", "\r\n")}`, "utf16le");
  expect(await setUp(saved).render([])).toEqual(await setUp(valid).render([]));
});

test("the published schemas are current, and describe what we write", async () => {
  expect(await run(process.execPath, [join(root, "scripts/schemas.js"), "--check"])).toMatchObject({
    code: 0,
    stderr: "",
  });
  const holding = reportHolding("text");
  const baseline = { format: 1, accepted: [{ check: "a/b", reason: "r" }] };
  for (const [name, value] of Object.entries({
    report: holding,
    matrix: matrixOf([holding]),
    baseline,
  })) {
    const schema = JSON.parse(readFileSync(join(root, `schemas/${name}.schema.json`), "utf8"));
    const validate = new Ajv({ strict: false }).compile(schema);
    expect([validate(JSON.parse(JSON.stringify(value))), validate.errors]).toEqual([true, null]);
    expect(validate({ ...value, format: 2 })).toBe(false);
  }
});
