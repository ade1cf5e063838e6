/** One result in the terminal: what happened, the bytes, the clause, the fix and the repro. */
import type { Evidence, Result } from "../../results/result.ts";
import { clipped, essentials, excerptOf, isMarked, type Line } from "../excerpt.ts";
import { attemptsText, clauseText, revisionsText, standingOf, titleOf } from "../outline.ts";
import { printable } from "../../printable.ts";
import { COLUMNS, Page, rowsOf, widthOf } from "./page.ts";

const EVIDENCE = { indent: 4, width: 8 };
const ROOM = COLUMNS - EVIDENCE.indent - EVIDENCE.width;
const STDERR_LINES = 12;
const REPRO_LINES = 60;

/** Cuts a line into rows, each with the carets that stand under its marked part. */
function markedRows(page: Page, line: Line): string[] {
  const { bold, red, dim } = page.colors;
  const rows: string[] = [];
  let [text, carets] = ["", ""];
  const flush = () => {
    rows.push(text, ...(carets.includes("^") ? [red(carets.trimEnd())] : []));
    [text, carets] = ["", ""];
  };
  for (const span of line.spans) {
    for (let rest = span.text; rest !== "";) {
      if (carets.length >= ROOM - 1) flush();
      const [piece = ""] = rowsOf(rest.slice(0, 2 * ROOM), ROOM - carets.length);
      text += span.marked ? bold(red(piece)) : piece;
      carets += (span.marked ? "^" : " ").repeat(widthOf(piece));
      rest = rest.slice(piece.length);
    }
  }
  flush();
  return line.part === "remark" ? rows.map((row) => dim(row)) : rows;
}

function writeSide(page: Page, label: string, lines: Line[], verbose: boolean): void {
  const shown = verbose ? lines.slice(0, 200) : essentials(lines, 2);
  const rows = shown.flatMap((line) =>
    markedRows(page, clipped(line, ROOM * (verbose ? 30 : 3) - 3)),
  );
  rows.forEach((row, index) => {
    page.raw(`    ${page.colors.dim((index === 0 ? label : "").padEnd(EVIDENCE.width))}${row}`);
  });
}

export function writeStderr(page: Page, stderr: string | undefined, verbose: boolean): void {
  if (!stderr?.trim()) return;
  const lines = stderr.trimEnd().replaceAll("\t", " ").split(/\r?\n/);
  // A crash names its cause at the top in Node, and at the bottom in Python.
  const left = lines.length - STDERR_LINES;
  if (!verbose && left > 1) lines.splice(STDERR_LINES / 2, left, `… ${left} more lines`);
  page.gap();
  lines.forEach((line, index) => {
    page.labelled(index === 0 ? "stderr" : "", verbose ? line : line.slice(0, 400), EVIDENCE);
  });
}

function writeEvidence(page: Page, evidence: Evidence, verbose: boolean): void {
  const { contrast, trial, marks, path, stderr } = evidence;
  if (contrast) {
    page.gap();
    page.labelled("works", contrast.works, { ...EVIDENCE, paint: page.colors.green });
    page.labelled("fails", contrast.fails, { ...EVIDENCE, paint: page.colors.red });
  }
  const last = trial?.at(-1);
  if (last) {
    const { sent, received } = excerptOf(last, marks);
    page.gap();
    // The deciding bytes may have gone out a step earlier, as when they bring a server down.
    const before = trial?.at(-2);
    const cause = before && ![...sent, ...received].some(isMarked) && excerptOf(before, marks).sent;
    if (cause && cause.some(isMarked)) writeSide(page, "first", cause, verbose);
    writeSide(page, "sent", sent, verbose);
    writeSide(page, "got", received, verbose);
  }
  if (path) page.labelled("at", path, EVIDENCE);
  writeStderr(page, stderr, verbose);
}

export function writeClause(page: Page, clause: Result["clause"]): void {
  page.labelled("Clause", `${clause.document} (${clause.level})`);
  page.labelled("", clauseText(clause));
  const url = printable(clause.url);
  if (url) page.raw(" ".repeat(url.length > COLUMNS - 10 ? 2 : 10) + page.colors.dim(url));
}

function writeRepro(page: Page, repro: string, verbose: boolean): void {
  const lines = repro.split("\n");
  if (!verbose && lines.length > REPRO_LINES) {
    page.labelled("Repro", `${lines.length} lines, which --verbose prints.`);
    return;
  }
  page.raw(`  ${page.colors.dim("Repro")}`);
  for (const line of lines) page.raw(`    ${printable(line)}`);
}

function writeTitle(page: Page, result: Result): void {
  const { party, clause } = result;
  page.gap();
  page.signed(
    standingOf(result),
    titleOf(result),
    `${party} · ${clause.level} · ${attemptsText(result)}`,
    `${result.check} · ${revisionsText(result)}`,
  );
}

export function writeInFull(page: Page, result: Result, verbose: boolean): void {
  const { evidence, fix, accepted } = result;
  writeTitle(page, result);
  page.gap();
  page.text(result.message, 2);
  writeEvidence(page, evidence, verbose);
  page.gap();
  writeClause(page, result.clause);
  if (fix) page.labelled("Fix", fix);
  if (accepted !== undefined) page.labelled("Known", accepted);
  if (evidence.seed !== undefined) page.labelled("Seed", String(evidence.seed));
  if (evidence.repro) writeRepro(page, evidence.repro, verbose);
  if (evidence.fixture && (verbose || evidence.seed !== undefined)) {
    page.raw(`  ${page.colors.dim("Fixture")}`);
    for (const line of evidence.fixture.trimEnd().split(/\r?\n/))
      page.raw(`    ${printable(line)}`);
  }
}

export function writeBriefly(page: Page, result: Result): void {
  writeTitle(page, result);
  page.text(result.message, 2);
  if (result.fix) page.labelled("Fix", result.fix);
}

/** The same as plain text, for formats that embed it. */
export function resultText(result: Result): string {
  const page = new Page(false);
  writeInFull(page, result, false);
  return page.toString();
}

export function evidenceText(evidence: Evidence): string {
  const page = new Page(false);
  writeEvidence(page, evidence, false);
  return page.toString().replace(/^ {4}/gm, "").trimEnd();
}
