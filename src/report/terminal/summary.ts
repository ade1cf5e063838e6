/** The end of a report: what was checked, what was not, and the verdict. */
import type { Report } from "../../results/report.ts";
import type { Result } from "../../results/result.ts";
import { word } from "../../script/shell/words.ts";
import { NAME } from "../../version.ts";
import { COUNTED, countRows, skippedOf } from "../details.ts";
import {
  callsText,
  countsText,
  distinctChecks,
  groupBy,
  headlineOf,
  isFault,
  plural,
  scoreText,
  worstFirst,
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

function writeNext(page: Page, report: Report): void {
  const { results, target, findings, settlement } = report;
  const [first] = worstFirst(results.filter((one) => isFault(one) && one.accepted === undefined));
  const numbered = [first, ...(findings ?? [])].flatMap((one) => one?.exchanges ?? []);
  const flags = [...new Set(results.flatMap(({ unlock }) => unlock ?? []))];
  const again = report.command === "check" ? "--only ID to run one check again, or " : "";
  const steps = [
    "Add --verbose for every result in full, with repros and tables.",
    first && `Add ${again}--format agent for a coding agent.`,
    numbered.length > 0 &&
      target?.kind === "file" &&
      `To see the exchanges: ${NAME} view ${word(target.path)}`,
    !first && !settlement && flags.length > 0 && `More checks run with: ${flags.join("; ")}.`,
  ].filter((step) => typeof step === "string");
  steps.forEach((step, index) => page.labelled(index === 0 ? "Next" : "", step, { indent: 0 }));
}

function calledText(report: Report, verbose: boolean): string | undefined {
  const { calls = [] } = report;
  if (verbose || calls.length <= NAMED) return callsText(report);
  return `${calls.length} tools, which --verbose names`;
}

export function writeSummary(page: Page, report: Report, verbose: boolean): void {
  const { results, notes, summary, settlement } = report;
  if (verbose && results.length > 0 && !settlement) {
    writeCounts(page, report);
    writeSkipped(page, report);
  }
  page.gap();
  const calls = calledText(report, verbose);
  if (calls && results.length > 0) page.labelled("Called", calls, { indent: 0 });
  for (const note of notes) page.labelled("Note", note, { indent: 0 });
  if (!verbose && results.length > 0) writeNext(page, report);
  const { tone, text } = headlineOf(report);
  page.gap();
  page.signed(tone, text);
  if (results.length === 0) return;
  page.text(`${countsText(summary.verdicts)}.`, 2);
  if (verbose && !settlement) page.text(scoreText(report), 2);
}
