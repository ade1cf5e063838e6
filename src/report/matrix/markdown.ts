import { blocks, bullets, code, inline, table } from "../markdown/text.ts";
import { SIGNS } from "../outline.ts";
import type { Cell, Matrix } from "./format.ts";
import {
  BRIEF,
  cellText,
  remarkOn,
  LEGEND,
  pairText,
  pairTitle,
  provenanceOf,
  tablesOf,
  toneOf,
  wireOf,
} from "./wording.ts";

const cellOf = (cell: Cell) =>
  [`${SIGNS[toneOf(cell)]} ${cellText(cell)}`, inline(remarkOn(cell) ?? "")]
    .filter(Boolean)
    .join(", ");

export function matrixToMarkdown(matrix: Matrix, { all = false } = {}): string {
  const tables = tablesOf(matrix).map(({ title, subjects, rows, shared }) =>
    blocks(
      `## ${title}`,
      table([
        ["", "Program", "Speaks", "SDK", "Measured"],
        ...subjects.map((subject) => {
          const { key, name, sdk = "", problem } = subject;
          const measured = provenanceOf(subject) + (problem ? `. No full verdict: ${problem}` : "");
          return [key, name, wireOf(subject), sdk, measured].map(inline);
        }),
      ]),
      shared.map(inline).join(" "),
      rows.length > 0 &&
        table([
          ["", ...subjects.map(({ key }) => key)],
          ...rows.map(({ label, cells }) => [inline(label), ...cells.map(cellOf)]),
        ]),
    ),
  );
  const pairs = matrix.pairs.map((pair) =>
    blocks(
      `### ${inline(pairTitle(matrix, pair))}`,
      pairText(pair),
      bullets(
        pair.troubles.map(({ outlook, message, checks }) =>
          [`**${outlook}**`, inline(message), ...checks.map(code)].join(" "),
        ),
      ),
    ),
  );
  return `${blocks(...tables, all ? LEGEND : `${LEGEND} ${BRIEF}`, pairs.length > 0 && "## Pairs", ...pairs)}\n`;
}
