/** Lines of at most 80 columns. Only links and shell words, which a break would spoil, run over. */
import picocolors from "picocolors";
import { SIGNS, type Standing } from "../outline.ts";
import { printable } from "../../printable.ts";

export const COLUMNS = 80;

export type Paint = (text: string) => string;

const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]/u;

export function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  let width = 0;
  for (const char of text) width += WIDE.test(char) ? 2 : /[\p{Mn}\p{Cf}]/u.test(char) ? 0 : 1;
  return width;
}

export const padded = (text: string, width: number) =>
  text + " ".repeat(Math.max(0, width - widthOf(text)));

/** Cuts text into rows of a width, wherever the width runs out. */
export function rowsOf(text: string, width: number): string[] {
  const rows: string[] = [];
  let [row, used] = ["", 0];
  for (const char of text) {
    const columns = widthOf(char);
    if (used + columns > width && row !== "") {
      rows.push(row);
      [row, used] = ["", 0];
    }
    row += char;
    used += columns;
  }
  return [...rows, row];
}

export function shortened(text: string, width: number): string {
  return widthOf(text) <= width ? text : `${rowsOf(text, width - 1)[0]}…`;
}

/** Breaks text between words, and makes it printable. */
export function wrapped(text: string, width: number): string[] {
  const lines: string[] = [];
  let line: string | undefined;
  for (const word of printable(text).split(" ")) {
    if (line !== undefined && widthOf(line) + 1 + widthOf(word) <= width) {
      line += ` ${word}`;
      continue;
    }
    if (line !== undefined) lines.push(line);
    // A cut may bring the middle of a word to the start of a line.
    const rows = rowsOf(word, width).map(printable);
    line = rows.pop();
    for (const row of rows) lines.push(row);
  }
  return [...lines, line ?? ""];
}

export class Page {
  readonly colors;
  readonly #lines: string[] = [];

  constructor(color: boolean) {
    this.colors = picocolors.createColors(color);
  }

  paintOf(standing: Standing): Paint {
    const { red, yellow, cyan, magenta, green, dim } = this.colors;
    const paints = { fail: red, warn: yellow, advisory: cyan, inconclusive: magenta, pass: green };
    return { ...paints, accepted: dim, skip: dim }[standing];
  }

  /** A line that is already printable and fits. */
  raw(line: string): void {
    this.#lines.push(line.trimEnd());
  }

  gap(): void {
    if (this.#lines.at(-1)) this.#lines.push("");
  }

  text(text: string, indent = 0, paint: Paint = String): void {
    for (const line of wrapped(text, COLUMNS - indent)) this.raw(" ".repeat(indent) + paint(line));
  }

  heading(text: string): void {
    this.gap();
    this.text(text, 0, this.colors.bold);
  }

  /** Text that hangs under a label, which is padded to `width`. */
  labelled(label: string, text: string, { indent = 2, width = 8, paint = String as Paint } = {}) {
    wrapped(text, COLUMNS - indent - width).forEach((line, index) => {
      const lead = index === 0 && label ? this.colors.dim(padded(label, width)) : " ".repeat(width);
      this.raw(" ".repeat(indent) + lead + paint(line));
    });
  }

  /** A title after its sign, and a subtitle. The remark stands at the margin where it has room. */
  signed(standing: Standing, title: string, remark = "", subtitle = ""): void {
    const { bold, dim } = this.colors;
    const paint = this.paintOf(standing);
    const titles = wrapped(title, COLUMNS - 2);
    const lines = [...titles, ...(subtitle ? wrapped(subtitle, COLUMNS - 2) : [])];
    const roomAfter = (line: string) => COLUMNS - 2 - widthOf(line) - widthOf(remark);
    if (remark && lines.every((line) => roomAfter(line) < 2)) lines.push("");
    const beside = remark ? lines.findIndex((line) => roomAfter(line) >= 2) : -1;
    lines.forEach((line, index) => {
      const lead = index === 0 ? paint(SIGNS[standing]) : " ";
      const tail = index === beside ? " ".repeat(roomAfter(line)) + dim(remark) : "";
      this.raw(`${lead} ${index < titles.length ? bold(paint(line)) : dim(line)}${tail}`);
    });
  }

  /** A sign, a text and a remark at the margin, on one line where they fit. */
  line(standing: Standing, text: string, remark: string): void {
    const lines = wrapped(text, COLUMNS - 2);
    const tail = shortened(printable(remark), COLUMNS - 2);
    const room = () => COLUMNS - 2 - widthOf(lines.at(-1) ?? "") - widthOf(tail);
    if (room() < 1) lines.push("");
    const gap = " ".repeat(room());
    lines.forEach((line, index) => {
      const lead = index === 0 ? this.paintOf(standing)(SIGNS[standing]) : " ";
      this.raw(`${lead} ${line}${index === lines.length - 1 ? gap + this.colors.dim(tail) : ""}`);
    });
  }

  /** The first column is text and gives way when space is short. The others are set right. */
  table(rows: readonly (readonly string[])[], { indent = 2, left = 1 } = {}): void {
    const cells = rows.map((row) => row.map((cell) => shortened(printable(cell), 44)));
    const widths = (cells[0] ?? []).map((_, column) =>
      cells.reduce((most, row) => Math.max(most, widthOf(row[column] ?? "")), 0),
    );
    const over = indent + widths.reduce((sum, width) => sum + width + 2, -2) - COLUMNS;
    if (over > 0) widths[0] = Math.max(8, (widths[0] ?? 0) - over);
    cells.forEach((row, index) => {
      const line = row.map((cell, column) => {
        const width = widths[column] ?? 0;
        return column < left ? padded(shortened(cell, width), width) : cell.padStart(width);
      });
      const paint = index === 0 ? this.colors.dim : String;
      this.raw(" ".repeat(indent) + paint(line.join("  ").trimEnd()));
    });
  }

  toString(): string {
    return `${this.#lines.join("\n").trimEnd()}\n`;
  }
}
