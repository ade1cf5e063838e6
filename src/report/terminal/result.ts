/** One result in the terminal: what happened, the bytes, the clause, the fix and the repro. */
import { stripVTControlCharacters } from "node:util";
import type { Evidence, Result } from "../../results/result.ts";
import { ENTRY_LABEL, exchangesText, sdkText } from "../details.ts";
import { clipped, decidingLines, excerptOf, isMarked, type ExcerptLine } from "../excerpt.ts";
import {
  attemptsText,
  clauseText,
  partyText,
  revisionsText,
  standingOf,
  titleOf,
} from "../outline.ts";
import { printable } from "../../printable.ts";
import { COLUMNS, Page, rowsOf, widthOf } from "./page.ts";

const EVIDENCE = { indent: 4, width: 8 };
const ROOM = COLUMNS - EVIDENCE.indent - EVIDENCE.width;
const STDERR_LINES = 12;
const EMBEDDED_REPRO_LINES = 60;
const SHORT_REPRO_LINES = 4;

/** Cuts a line into rows, each with the carets that stand under its marked part. */
function markedRows(page: Page, line: ExcerptLine): string[] {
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

function writeSide(page: Page, label: string, lines: ExcerptLine[], verbose: boolean): void {
  const rowsEach = (line: ExcerptLine) =>
    verbose ? 30 : isMarked(line) || label === "got" ? 2 : 1;
  const rows = lines
    .slice(0, 200)
    .flatMap((line) => markedRows(page, clipped(line, ROOM * rowsEach(line) - 3)));
  rows.forEach((row, index) => {
    page.raw(`    ${page.colors.dim((index === 0 ? label : "").padEnd(EVIDENCE.width))}${row}`);
  });
}

export function writeStderr(page: Page, stderr: string | undefined, verbose: boolean): void {
  if (!stderr?.trim()) return;
  const plain = stripVTControlCharacters(stderr);
  const lines = plain.trimEnd().replaceAll("\t", " ").split(/\r?\n/);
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
    const deciding = decidingLines(evidence);
    const { sent, received } = verbose ? excerptOf(last, marks) : deciding;
    page.gap();
    writeSide(page, "before", deciding.before, verbose);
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

/** Text to copy, so its lines are not wrapped. */
function writeBlock(page: Page, label: string, text: string): void {
  page.raw(`  ${page.colors.dim(label)}`);
  for (const line of text.trimEnd().split(/\r?\n/)) page.raw(`    ${printable(line)}`);
}

export const writeEntry = (page: Page, entry: string) => writeBlock(page, ENTRY_LABEL, entry);

function writeTitle(page: Page, result: Result): void {
  const { clause } = result;
  page.gap();
  page.signed(
    standingOf(result),
    titleOf(result),
    `${partyText(result)} · ${clause.level} · ${attemptsText(result)}`,
    `${result.check} · ${revisionsText(result)}`,
  );
}

export function writeInFull(
  page: Page,
  result: Result,
  verbose: boolean,
  reproLines = verbose ? Infinity : SHORT_REPRO_LINES,
): void {
  const { evidence, fix, accepted, sdk, errorText } = result;
  writeTitle(page, result);
  page.text(result.message, 2);
  writeEvidence(page, evidence, verbose);
  page.gap();
  if (exchangesText(result)) page.labelled("Seen in", exchangesText(result));
  if (errorText) page.labelled("Error", `“${errorText}”`);
  writeClause(page, result.clause);
  if (fix) page.labelled("Fix", fix);
  if (evidence.entry) writeEntry(page, evidence.entry);
  if (sdk) page.labelled("SDK", sdkText(sdk));
  if (accepted !== undefined) page.labelled("Known", accepted);
  if (evidence.seed !== undefined) page.labelled("Seed", String(evidence.seed));
  if (evidence.repro && evidence.repro.split("\n").length <= reproLines)
    writeBlock(page, "Repro", evidence.repro);
  if (evidence.fixture && (verbose || evidence.seed !== undefined))
    writeBlock(page, "Fixture", evidence.fixture);
}

/** The same as plain text, for formats that embed it. */
export function resultText(result: Result): string {
  const page = new Page(false);
  writeInFull(page, result, false, EMBEDDED_REPRO_LINES);
  return page.toString();
}

export function evidenceText(evidence: Evidence): string {
  const page = new Page(false);
  writeEvidence(page, evidence, false);
  return page.toString().replace(/^ {4}/gm, "").trimEnd();
}
