/** The end of a report: what was checked, what was not, and the verdict. */
import type { Report } from "../../results/report.ts";
import type { Result } from "../../results/result.ts";
import { COUNTED, countRows, skippedOf } from "../details.ts";
import {
  callsText,
  countsText,
  distinctChecks,
  groupBy,
  headlineOf,
  plural,
  scoreText,
} from "../outline.ts";
import type { Page } from "./page.ts";

const NAMED = 4;
const REASONS = 8;

function named(checks: readonly string[]): string {
  const rest = checks.length > NAMED ? ` and ${checks.length - NAMED} more` : "";
  return checks.slice(0, NAMED).join(", ") + rest;
}

export function writeInconclusive(page: Page, results: readonly Result[]): void {
  const unsure = results.filter(({ verdict }) => verdict === "inconclusive");
  if (unsure.length === 0) return;
  page.gap();
  page.signed("inconclusive", `We could not tell in ${plural(unsure.length, "case")}`);
  const groups = [...groupBy(unsure, ({ message }) => message)];
  for (const [message, group] of groups.slice(0, REASONS)) {
    page.text(message, 2);
    page.text(named(distinctChecks(group)), 4, page.colors.dim);
  }
  if (groups.length > REASONS) page.text(`${groups.length - REASONS} more reasons.`, 2);
}

function writeCounts(page: Page, { summary }: Report): void {
  const { levels, areas } = countRows(summary);
  const row = ([name, counts]: [string, number[]]) => [
    name,
    ...counts.map((n) => String(n || "·")),
  ];
  page.heading("What was checked");
  page.table([["", ...COUNTED], ...levels.map(row), [""], ...areas.map(row)]);
}

function writeSkipped(page: Page, report: Report): void {
  const skipped = skippedOf(report);
  if (skipped.length > 0) page.heading("What was skipped");
  for (const { text, checks } of skipped) {
    page.text(text, 2);
    if (checks.length > 0) page.text(named(checks), 4, page.colors.dim);
  }
}

export function writeSummary(page: Page, report: Report, verbose: boolean): void {
  const { results, notes, summary } = report;
  if (results.length > 0 && !report.settlement) {
    writeCounts(page, report);
    writeSkipped(page, report);
  }
  page.gap();
  const calls = callsText(report);
  if (calls && results.length > 0) page.labelled("Called", calls, { indent: 0 });
  for (const note of notes) page.labelled("Note", note, { indent: 0 });
  const { tone, text } = headlineOf(report);
  page.gap();
  page.signed(tone, text);
  if (results.length === 0) return;
  page.text(`${countsText(summary.verdicts)}.`, 2);
  if (!report.settlement) page.text(scoreText(report), 2);
  if (!verbose) page.text("Add --verbose for every result, with its evidence.", 2, page.colors.dim);
}
