/** The generated pages of the manual. */
import type { CheckEntry, ClauseEntry, Coverage } from "../../engine/coverage.ts";
import { areaOf } from "../../results/summary.ts";
import { groupBy } from "../outline.ts";
import {
  areaOfClause,
  countRows,
  placesText,
  spanText,
  transportsText,
  uncheckedText,
} from "./wording.ts";

const GENERATED = "<!-- Written by `npm run docs`. Edit the checks and clauses, not this page. -->";

const code = (text: string) => `\`${text}\``;

/** Our own text, in which only code spans are markup. */
function cell(text: string): string {
  const escaped = text.replace(
    /(`[^`]*`)|[<*_\\[]/g,
    (found, span?: string) => span ?? `\\${found}`,
  );
  return escaped.replaceAll("|", "\\|");
}

function table([head = [], ...rows]: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

function sections<T>(
  items: readonly T[],
  areaOf: (item: T) => string,
  head: string[],
  rowOf: (item: T) => string[],
): string[] {
  const areas = [...groupBy(items, areaOf)].sort(([a], [b]) => a.localeCompare(b, "en"));
  return [
    areas.map(([area]) => `[${area}](#${area})`).join(" · "),
    ...areas.flatMap(([area, ofArea]) => [`## ${area}`, table([head, ...ofArea.map(rowOf)])]),
  ];
}

const pageOf = (...parts: string[]) => `${[GENERATED, ...parts].join("\n\n")}\n`;

function checkRow({ id, title, party, worst, clause, revisions, transports, fix }: CheckEntry) {
  return [
    `${code(id)}<br>${cell(title)}`,
    `${party}, ${worst}`,
    `[${clause.level}](${clause.url})`,
    spanText(revisions),
    transportsText(transports),
    cell(fix),
  ];
}

export function checksPage(checks: readonly CheckEntry[]): string {
  const head = ["Check", "Party, verdict", "Clause", "Revisions", "Transports", "Fix"];
  return pageOf(
    "# Checks",
    `There are ${checks.length} checks. \`mcp-witness list\` prints them, and \`mcp-witness explain ID\` gives one with its clause. ` +
      "The verdict is the one for breaking the linked clause, in the newest revision that the check applies to. " +
      "A check that tests further clauses cites the one that fits what it saw. [Coverage](coverage.md) lists the same by clause.",
    ...sections(checks, ({ id }) => areaOf(id), head, checkRow),
  );
}

function clauseRow(clause: ClauseEntry): string[] {
  const { id, url, level, binds, revisions, summary, checks } = clause;
  const places = placesText(clause);
  return [
    `[${code(id)}](${url})<br>${cell(summary)}`,
    level,
    binds,
    spanText(revisions),
    [...checks.map(code), ...(places ? [cell(places)] : [])].join("<br>") ||
      cell(uncheckedText(clause)),
  ];
}

export function coveragePage({ counts, clauses }: Coverage): string {
  return pageOf(
    "# Coverage",
    `The registry has ${clauses.length} clauses. Each MUST and SHOULD is tied to a [check](checks.md), or says why the wire cannot show it. ` +
      "The summaries are our own words, and they, the parties and the reasons are model-labelled; [Clauses](clauses.md) gives the method.",
    table(countRows(counts)),
    "A clause that binds both sides counts as checked here when either side is. " +
      "`mcp-witness list --coverage --party server` counts one side alone.",
    ...sections(
      clauses,
      areaOfClause,
      ["Clause", "Level", "Binds", "Revisions", "Checked by"],
      clauseRow,
    ),
  );
}
