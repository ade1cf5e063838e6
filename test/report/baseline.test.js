import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { exitCodeOf } from "../../src/results/summary.ts";
import { BaselineFile } from "../../src/report/baseline-file.ts";
import { applyBaseline, withBaseline } from "../../src/report/baseline.ts";
import { scratch } from "../support/command.js";
import { fleetReport, report, result, stored } from "../support/reports.js";

const entry = (check, more) => ({ check, reason: "ticket 12", ...more });
const exitOf = (given, entries, options) => exitCodeOf(applyBaseline(given, entries, options));
const single = (...verdicts) => report(verdicts.map((verdict) => result("a/x", verdict)));

describe("applying", () => {
  test.each([
    ["a known failure", ["fail"], {}, 0],
    ["an entry that no longer fails", ["pass"], {}, 1],
    ["one that still fails in one revision", ["pass", "fail"], {}, 0],
    ["one whose check was skipped", ["skip"], {}, 0],
    ["one whose check is in doubt", ["pass", "inconclusive"], {}, 0],
    ["a warning that became a failure", ["fail"], { verdict: "warn" }, 1],
    ["an entry for another server", ["fail"], { server: "b" }, 1],
  ])("%s", (_, verdicts, more, code) => {
    expect(exitOf(single(...verdicts), [entry("a/x", more)])).toBe(code);
  });

  test("a new failure is red, and an entry that was not judged is noted", () => {
    const judged = applyBaseline(single("fail"), [entry("a/other")]);
    expect(exitCodeOf(judged)).toBe(1);
    expect(judged.notes).toEqual([expect.stringContaining("could not judge 1 entry: a/other")]);
  });

  test.each([
    ["warn", "fail", 0],
    ["warn", "warn", 1],
    ["advisory", "warn", 0],
    ["advisory", "advisory", 1],
  ])("a %s under --fail-on %s exits with %i", async (verdict, failOn, code) => {
    expect(exitCodeOf(await withBaseline(single(verdict), { failOn }))).toBe(code);
  });

  test("a second baseline replaces the first", () => {
    expect(exitOf(applyBaseline(single("fail"), [entry("a/x")]), [])).toBe(1);
  });

  test("in a fleet, an entry is for one server or for all", () => {
    const fleet = fleetReport({ a: [result("a/x", "fail")], b: [result("a/x", "pass")] });
    expect(exitOf(fleet, [entry("a/x")])).toBe(0);
    const { gate } = applyBaseline(fleet, [
      entry("a/x", { server: "a" }),
      entry("a/x", { server: "b" }),
    ]);
    expect(gate.stale).toEqual([entry("a/x", { server: "b" })]);
  });

  test("a shard, or a run that was cut short, cannot call an entry for all stale", () => {
    const passing = { a: [result("a/x", "pass")] };
    expect(exitOf(fleetReport(passing, { index: 1, of: 2 }), [entry("a/x")])).toBe(0);
    expect(exitOf(fleetReport({ ...passing, b: { cause: "", next: "" } }), [entry("a/x")])).toBe(3);
  });
});

const COMMENTED = `// Known faults
{
  "format": 1,
  "accepted": [
    // about x
    { "check": "a/x", "reason": "ticket 12" }, // after x
    { "check": "a/y", "reason": "mended" },
    // about z
    { "check": "a/z", "reason": "not run today" },
  ],
}
`;

describe("the file", () => {
  const read = (content) => new BaselineFile(stored(scratch(), "known.jsonc", content)).entries;

  test("reads the same with a BOM, CRLF or in UTF-16", () => {
    const windows = `\ufeff${COMMENTED.replaceAll("\n", "\r\n")}`;
    expect(read(COMMENTED)).toHaveLength(3);
    expect(read(windows)).toEqual(read(COMMENTED));
    expect(read(Buffer.from(windows, "utf16le"))).toEqual(read(COMMENTED));
  });

  test.each([
    ['"mended" },', '"mended" }', /known\.jsonc:9: a comma is missing/],
    [', "reason": "mended"', "", /:7: \.accepted\[1\]\.reason is missing/],
    ['"mended"', '" "', /:7: .*say why/],
    ['"reason": "mended"', '"raeson": "x"', /:7: .*raeson is no member/],
    ['"a/y"', '"a/x"', /:7: .*repeats a\/x/],
    ['"format": 1', '"format": 2', /:3: \.format is wrong/],
  ])("a mistake at %s gets its line and cause", (right, wrong, message) => {
    expect(() => read(COMMENTED.replace(right, wrong))).toThrow(message);
  });

  test("an update adds what is new, drops what is stale, and keeps comments and reasons", async () => {
    const baseline = stored(scratch(), "known.jsonc", COMMENTED.replaceAll("\n", "\r\n"));
    const now = report([
      result("a/x", "fail"),
      result("a/y", "pass"),
      result("a/new", "fail"),
      result("a/w", "warn"),
    ]);
    expect(exitCodeOf(await withBaseline(now, { baseline, updateBaseline: true }))).toBe(0);
    expect(new BaselineFile(baseline).entries).toEqual([
      entry("a/x"),
      { check: "a/z", reason: "not run today" },
      { check: "a/new", verdict: "fail", reason: "Known since 2026-03-04: Message of a/new." },
    ]);
    const text = readFileSync(baseline, "utf8");
    expect(text.match(/\/\/ \w+ \w+/g)).toEqual(COMMENTED.match(/\/\/ \w+ \w+/g));
    expect(text).not.toMatch(/[^\r]\n/);
    await withBaseline(now, { baseline, updateBaseline: true });
    expect(readFileSync(baseline, "utf8")).toBe(text);
  });

  test("a file that we write stays plain JSON, whichever entries come and go", async () => {
    const baseline = join(scratch(), "known.json");
    for (const failing of ["abc", "ac", "a", "bc", "c", "", "b"]) {
      const results = [..."abc"].map((id) => result(id, failing.includes(id) ? "fail" : "pass"));
      await withBaseline(report(results), { baseline, updateBaseline: true });
      const { accepted } = JSON.parse(readFileSync(baseline, "utf8"));
      expect(accepted.map(({ check }) => check).join("")).toBe(failing);
    }
  });
});
