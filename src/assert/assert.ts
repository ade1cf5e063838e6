/** An assertion for any test runner: it throws what the terminal report says. */
import { AssertionError } from "node:assert";
import type { Target } from "../client/target.ts";
import { EXIT } from "../errors.ts";
import type { CheckOptions } from "../engine/runner/options.ts";
import type { Report } from "../results/report.ts";
import { exitCodeOf } from "../results/summary.ts";
import { withBaseline, type GateOptions } from "../report/baseline.ts";
import { renderReport } from "../report/formats.ts";
import { headlineOf } from "../report/outline.ts";
import { withRepros } from "../report/repro.ts";

/** A server to check, or a report that is already made. */
export type AssertSubject = string | Target | Report;
export type AssertOptions = CheckOptions & GateOptions;

async function reportOn(subject: AssertSubject, options: AssertOptions): Promise<Report> {
  if (options.baseline !== undefined) {
    const { assertUsableBaseline } = await import("../api/known-checks.ts");
    assertUsableBaseline(options.baseline, options.updateBaseline);
  }
  if (typeof subject !== "string" && "results" in subject) return subject;
  const { check } = await import("../api/check.ts");
  return check(subject, options);
}

/** Resolves with the report. Rejects when it is red, and also when it holds no verdict. */
export async function assertConforms(
  subject: AssertSubject,
  options: AssertOptions = {},
): Promise<Report> {
  const report = await withBaseline(withRepros(await reportOn(subject, options)), options);
  const { tone, text } = headlineOf(report);
  if (exitCodeOf(report) === EXIT.ok && tone !== "inconclusive") return report;
  // A test cannot be run again with --verbose, so its message holds the repros.
  const message = `${text}\n\n${await renderReport(report, "terminal", { verbose: true })}`;
  // Not enumerable, or test runners would print all of it under the message.
  throw Object.defineProperty(new AssertionError({ message }), "report", { value: report });
}
