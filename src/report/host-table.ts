/** The table of `hosts` as text, for every format. */
import type { HostCell, HostTable } from "../results/hosts.ts";

export const HOSTS_TITLE = "What each host loses";
export const HOSTS_LEGEND =
  "A number counts the tools that lose something, and all is the whole server. · nothing is lost; blank: not known. " +
  "* measured now; no mark: measured earlier; d documented; ? only reported.";

const MARKS = { run: "*", measured: "", documented: "d", reported: "?" };

function cellText(cell: HostCell | undefined): string {
  if (!cell) return "";
  const { losses, basis } = cell;
  const all = losses.some(({ effect }) => effect === "server unusable");
  return `${all ? "all" : new Set(losses.map(({ tool }) => tool)).size || "·"}${MARKS[basis]}`;
}

/** Each row's label and cells. Without `all`, only the rows in which something is lost. */
export function hostRows({ columns, rows }: HostTable, all = false): string[][] {
  return rows
    .filter(({ cells }) => all || cells.some(({ losses }) => losses.length > 0))
    .map(({ label, cells }) => [
      label,
      ...columns.map(({ id }) => cellText(cells.find(({ host }) => host === id))),
    ]);
}

export const CONTEXT_TITLE = "What the tool list costs in context (an estimate)";

export function contextRows({ context }: HostTable): string[][] {
  return context.tools.map(({ tool, estimatedTokens }) => [tool, String(estimatedTokens)]);
}

export function contextText({ context, columns }: HostTable): string {
  const sent = columns.flatMap(({ name, run }) =>
    run ? [` ${name} sent its model about ${run.estimatedTokens}.`] : [],
  );
  return `About ${context.estimatedTokens} tokens in all, ${context.method}.${sent.join("")}`;
}
