import { printable } from "../../printable.ts";
import { COLUMNS, padded, Page, shortened, wrapped } from "../terminal/page.ts";
import type { Cell, Matrix, Row, Subject } from "./format.ts";
import {
  BRIEF,
  cellText,
  remarkOn,
  LEGEND,
  OUTLOOKS,
  pairText,
  pairTitle,
  provenanceOf,
  tablesOf,
  toneOf,
  wireOf,
} from "./wording.ts";

const LEAST_LABEL = 22;
const MOST_LABEL = 46;

/** Splits the columns into as many tables as it takes to fit the page. */
function blocksOf(widths: readonly number[]): number[][] {
  const blocks: number[][] = [];
  let used = Infinity;
  widths.forEach((width, column) => {
    if (used + width > COLUMNS - LEAST_LABEL) {
      blocks.push([]);
      used = 0;
    }
    blocks.at(-1)?.push(column);
    used += width;
  });
  return blocks;
}

function writeTable(page: Page, subjects: readonly Subject[], rows: readonly Row[]): void {
  const linesOf = (cell: Cell | undefined) =>
    cell ? [cellText(cell), shortened(printable(remarkOn(cell) ?? ""), 20)] : [];
  const widths = subjects.map(
    (_, column) =>
      2 +
      Math.max(...rows.flatMap(({ cells }) => linesOf(cells[column]).map((line) => line.length))),
  );
  for (const block of blocksOf(widths)) {
    const room = Math.min(
      MOST_LABEL,
      block.reduce((left, column) => left - (widths[column] ?? 0), COLUMNS),
    );
    const across = (text: (column: number, width: number) => string) =>
      block.map((column) => `  ${text(column, (widths[column] ?? 2) - 2)}`).join("");
    page.gap();
    page.raw(
      " ".repeat(room) +
        page.colors.bold(across((c, width) => padded(subjects[c]?.key ?? "", width)).trimEnd()),
    );
    for (const { label, cells } of rows) {
      const labels = wrapped(label, room - 2);
      const height = Math.max(labels.length, block.some((c) => linesOf(cells[c])[1]) ? 2 : 1);
      for (let line = 0; line < height; line++) {
        const name = labels[line] === undefined ? "" : `${line > 0 ? "  " : ""}${labels[line]}`;
        const values = across((column, width) => {
          const cell = cells[column];
          const paint = line === 0 && cell ? page.paintOf(toneOf(cell)) : page.colors.dim;
          return paint(padded(linesOf(cell)[line] ?? "", width));
        });
        page.raw(padded(name, room) + values);
      }
    }
  }
}

export function matrixToTerminal(matrix: Matrix, { color = false, all = false } = {}): string {
  const page = new Page(color);
  for (const { title, subjects, rows, shared } of tablesOf(matrix)) {
    page.heading(title);
    page.gap();
    for (const subject of subjects) {
      const { key, name, sdk, problem } = subject;
      page.labelled(key, [name, wireOf(subject), sdk].filter(Boolean).join(" · "), { width: 4 });
      page.text(provenanceOf(subject), 6, page.colors.dim);
      if (problem) page.text(`No full verdict: ${problem}`, 6, page.paintOf("inconclusive"));
    }
    if (shared.length > 0) page.gap();
    for (const line of shared) page.text(line, 2);
    if (rows.length > 0) writeTable(page, subjects, rows);
  }
  page.gap();
  page.text(all ? LEGEND : `${LEGEND} ${BRIEF}`, 0, page.colors.dim);
  for (const pair of matrix.pairs) {
    page.heading(pairTitle(matrix, pair));
    if (pairText(pair)) page.text(pairText(pair), 2);
    for (const { outlook, message, checks } of pair.troubles) {
      const text = checks.length > 0 ? `${message} (${checks.join(", ")})` : message;
      page.labelled(outlook, text, { width: 11, paint: page.paintOf(OUTLOOKS[outlook]) });
    }
  }
  return page.toString();
}
