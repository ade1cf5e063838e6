/** Many reports, of clients or of servers, as one table. */
import { jsonText } from "../printable.ts";
import type { Report } from "../results/report.ts";
import { columnsOf } from "./matrix/columns.ts";
import type { Matrix } from "./matrix/format.ts";
import { pairOf } from "./matrix/pairs.ts";
import { rowsOf } from "./matrix/rows.ts";
import { groupBy } from "./outline.ts";

export const MATRIX_FORMATS = ["terminal", "json", "markdown", "html"] as const;
export type MatrixFormat = (typeof MATRIX_FORMATS)[number];

export interface MatrixOptions {
  /** Also lists the checks that nobody fell short in. */
  all?: boolean;
}

export function matrixOf(reports: readonly Report[], { all = false }: MatrixOptions = {}): Matrix {
  const columns = columnsOf(reports);
  const subjects = columns.map(({ subject }) => subject);
  const byRole = groupBy(columns, ({ subject }) => subject.role);
  // One program under several conditions is one witness too.
  const alike = groupBy(subjects, ({ role, sdk, name }) => JSON.stringify([role, sdk ?? [name]]));
  return {
    kind: "mcp-witness-matrix",
    format: 1,
    subjects,
    witnesses: [...alike.values()].flatMap((group) =>
      group
        .slice(0, 1)
        .map(({ role, sdk }) => ({ role, sdk, subjects: group.map(({ key }) => key) })),
    ),
    rows: [...rowsOf("client", columns, all), ...rowsOf("server", columns, all)],
    pairs: (byRole.get("client") ?? []).flatMap((client) =>
      (byRole.get("server") ?? []).map((server) => pairOf(client, server)),
    ),
  };
}

export async function renderMatrix(
  matrix: Matrix,
  format: MatrixFormat,
  options: MatrixOptions & { color?: boolean } = {},
): Promise<string> {
  switch (format) {
    case "terminal":
      return (await import("./matrix/terminal.ts")).matrixToTerminal(matrix, options);
    case "json":
      return jsonText(matrix);
    case "markdown":
      return (await import("./matrix/markdown.ts")).matrixToMarkdown(matrix, options);
    case "html":
      return (await import("./matrix/html.tsx")).matrixToHtml(matrix, options);
  }
}
