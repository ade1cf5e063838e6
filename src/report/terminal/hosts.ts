import { printable } from "../../printable.ts";
import type { HostTable } from "../../results/hosts.ts";
import {
  CONTEXT_TITLE,
  contextRows,
  contextText,
  hostRows,
  HOSTS_LEGEND,
  HOSTS_TITLE,
} from "../host-table.ts";
import type { Result } from "../../results/result.ts";
import { titleOf } from "../outline.ts";
import { padded, type Page } from "./page.ts";

const LABEL = 20;
const DEAREST = 10;

export function writeHostTable(page: Page, table: HostTable, verbose: boolean): void {
  page.heading(HOSTS_TITLE);
  const rows = hostRows(table, verbose);
  if (rows.length === 0)
    return page.text("Nothing, as far as we know. Add --verbose to see what is known.", 2);
  // Nine hosts fit on the page only with each name on two lines.
  const names = table.columns.map(({ name }) => name.replace("opencode", "open code").split(" "));
  const widths = names.map((words) => Math.max(4, ...words.map((word) => word.length)));
  const line = ([label = "", ...cells]: string[]) =>
    padded(printable(label), LABEL) +
    cells.map((cell, column) => ` ${printable(cell).padStart(widths[column] ?? 0)}`).join("");
  page.gap();
  for (const word of [0, 1])
    page.raw(page.colors.dim(line(["", ...names.map((words) => words[word] ?? "")])));
  for (const row of rows) page.raw(line(row));
  page.gap();
  page.text(HOSTS_LEGEND, 0, page.colors.dim);
}

export function writeContextCost(page: Page, table: HostTable, verbose: boolean): void {
  const rows = contextRows(table);
  if (rows.length === 0) return;
  page.heading(CONTEXT_TITLE);
  page.table([["", "tokens"], ...(verbose ? rows : rows.slice(0, DEAREST))]);
  if (!verbose && rows.length > DEAREST)
    page.text(`and ${rows.length - DEAREST} more, with --verbose`, 2, page.colors.dim);
  page.text(contextText(table), 2);
}

/** The losses are the answer that was asked for, so each gets its hosts and its fix. */
export function writeLoss(page: Page, result: Result): void {
  page.gap();
  page.signed(result.verdict, titleOf(result), result.check);
  page.text(result.message, 2);
  if (result.fix) page.labelled("Fix", result.fix);
}
