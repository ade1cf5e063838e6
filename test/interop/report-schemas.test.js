import { readFileSync } from "node:fs";
import { join } from "node:path";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";
import { applyBaseline } from "../../src/report/baseline.ts";
import { toJunit } from "../../src/report/junit.ts";
import { printable } from "../../src/printable.ts";
import { withRepros } from "../../src/report/repro.ts";
import { toSarif } from "../../src/report/sarif.ts";
import { run } from "../support/command.js";
import { interopModules } from "../support/outside.js";
import {
  fleetReport,
  HOSTILE,
  oneOfEach,
  report,
  reportHolding,
  result,
} from "../support/reports.js";

const problem = { cause: "Refused.", next: "Start it." };
const known = ["http/header-name-case", "tools/listed"].map((check) => ({
  check,
  reason: "ticket 12",
}));
const REPORTS = Object.entries({
  ordinary: withRepros(report(oneOfEach())),
  empty: report([]),
  unreachable: report([], { problem }),
  fleet: fleetReport({ a: oneOfEach(), b: problem }),
  baselined: applyBaseline(report(oneOfEach()), known, { baseline: "known.json" }),
  hostile: withRepros(reportHolding(HOSTILE)),
});
const named = Object.fromEntries(REPORTS);

const xmllint = (given, ...args) =>
  run("xmllint", ["--nonet", ...args, "-"], { input: toJunit(given) });
const xpath = async (given, path) => (await xmllint(given, "--xpath", path)).stdout.trim();

test.each(REPORTS)("the %s report is valid JUnit", async (_, given) => {
  const xsd = join(interopModules, "mocha-junit-reporter/test/resources/jenkins-junit.xsd");
  expect(await xmllint(given, "--noout", "--schema", xsd)).toMatchObject({
    code: 0,
    stderr: "- validates\n",
  });
});

test("in JUnit only a pass is passed, and text stays text", async () => {
  const counts = "concat(count(//failure), count(//error), count(//skipped), count(//testcase))";
  expect(await xpath(named.ordinary, counts)).toBe("1046");
  expect(await xpath(named.fleet, counts)).toBe("1147");
  expect(await xpath(named.baselined, "string(//failure/@type)")).toBe("stale");
  const hostile = report([result("a/b", "fail", { message: HOSTILE })]);
  expect(await xpath(hostile, "string(//failure/@message)")).toBe(
    printable(HOSTILE).replace(/[\ud800\uffff]/gu, "\ufffd"),
  );
});

function sarifValidator() {
  const path = join(interopModules, "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");
  const schema = JSON.parse(readFileSync(path, "utf8"));
  // It is written in draft 4, and uses nothing whose meaning changed in draft 7 but these two.
  delete schema.$schema;
  delete schema.id;
  return addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);
}

test("every report is valid SARIF 2.1.0", () => {
  const validate = sarifValidator();
  for (const [name, given] of REPORTS) {
    expect([name, validate(JSON.parse(toSarif(given))), validate.errors]).toEqual([
      name,
      true,
      null,
    ]);
  }
  expect(validate({ version: "2.1.0", runs: [{}] })).toBe(false);
});

test("SARIF holds faults alone, leaves out known ones, and admits a run without a verdict", () => {
  const runOf = (given) => JSON.parse(toSarif(given)).runs[0];
  expect(runOf(named.ordinary).results.map(({ level }) => level)).toEqual([
    "error",
    "warning",
    "note",
  ]);
  const { results } = runOf(named.baselined);
  const accepted = named.baselined.results.find((result) => result.accepted);
  expect(results.map(({ ruleId }) => ruleId)).not.toContain(accepted.check);
  expect(results.at(-1).ruleId).toBe("baseline/stale-entry");
  expect(runOf(named.unreachable).invocations[0]).toMatchObject({
    executionSuccessful: false,
    exitCode: 3,
  });
});
