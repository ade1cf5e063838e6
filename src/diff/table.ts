import picocolors from "picocolors";
import { groupBy } from "../report/outline.ts";
import { Page } from "../report/terminal/page.ts";
import { printable } from "../printable.ts";
import { changesText, differs, type Diff } from "./diff.ts";

const ABSENT = "–";
const MOST_ROWS = 40;
const MOST_LINES = 4;

function changeLines(diff: Diff, color: boolean): string[] {
  if (diff.changes.length + diff.notCompared.length === 0) return [];
  const page = new Page(color);
  page.heading(`What the server offers: ${changesText(diff)}`);
  for (const { breaking, description } of diff.changes) {
    const paint = breaking ? page.paintOf("fail") : String;
    page.labelled(breaking ? "breaking" : "safe", description, { width: 10, paint });
  }
  for (const text of diff.notCompared) page.text(text, 2);
  return [page.toString()];
}

export function diffTable(diff: Diff, { color = false, width = 110 } = {}): string {
  const { bold, dim } = picocolors.createColors(color);
  const cells = [
    ["", diff.a, diff.b],
    ...diff.rows.map(({ what, a, b }) => [what, a ?? ABSENT, b ?? ABSENT]),
  ];
  const longest = (column: number) =>
    cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 1);
  const first = Math.min(longest(0), Math.floor(width * 0.36));
  const rest = Math.floor((width - first - 6) / 2);
  const widths = [first, Math.min(longest(1), rest), rest];
  const line = (mark: string, texts: string[]) => {
    const columns = texts.map((text, column) => wrapped(printable(text), widths[column] ?? rest));
    return Array.from({ length: Math.max(...columns.map((lines) => lines.length)) }, (_, at) => {
      const padded = columns.map((lines, column) => (lines[at] ?? "").padEnd(widths[column] ?? 0));
      return `${at === 0 ? mark : " "} ${padded.join("  ")}`.trimEnd();
    }).join("\n");
  };

  const lines = [...changeLines(diff, color), bold(line(" ", ["", diff.a, diff.b]))];
  for (const [section, rows] of groupBy(diff.rows, (row) => row.section)) {
    lines.push(bold(printable(section)));
    for (const row of rows.slice(0, MOST_ROWS)) {
      const texts = [
        row.what,
        ...fromFirstDifference(row.a ?? ABSENT, row.b ?? ABSENT, rest * MOST_LINES),
      ];
      lines.push(differs(row) ? line("≠", texts) : dim(line(" ", texts)));
    }
    if (rows.length > MOST_ROWS)
      lines.push(dim(`  and ${rows.length - MOST_ROWS} more: see --format json`));
  }
  if (!diff.differs) lines.push("", "No differences, apart from ids and times.");
  return `${lines.join("\n")}\n`;
}

function wrapped(text: string, width: number): string[] {
  const lines = text.match(new RegExp(`.{1,${width}}(?: |$)|.{${width}}`, "gu")) ?? [""];
  const shown = lines.slice(0, MOST_LINES).map((line) => line.trimEnd());
  if (lines.length > MOST_LINES) shown.push("…");
  return shown;
}

/** Two long values that begin alike would look the same once they are cut short. */
function fromFirstDifference(a: string, b: string, room: number): string[] {
  let same = 0;
  while (same < a.length && a[same] === b[same]) same++;
  return a === b || same < room / 2 ? [a, b] : [a, b].map((text) => `…${text.slice(same - 12)}`);
}
