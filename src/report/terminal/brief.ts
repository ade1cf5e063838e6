/** Warnings and advisories, a line each. Those that come with the SDK stand together. */
import type { Result } from "../../results/result.ts";
import { bySdk, exchangesText } from "../details.ts";
import { plural, standingOf, titleOf } from "../outline.ts";
import type { Page } from "./page.ts";
import { writeEntry } from "./result.ts";

/** One fault, and in a fleet the same fault of other servers. */
export type SharedFault = [Result, ...Result[]];

function writeLine(page: Page, [first, ...others]: SharedFault): void {
  const more = others.length > 0 ? ` (and ${plural(others.length, "more server")})` : "";
  page.line(standingOf(first), titleOf(first) + more, first.check);
  if (first.component) page.text(`At the ${first.component}.`, 4, page.colors.dim);
  const place = [exchangesText(first), first.errorText].filter(Boolean).join(": ");
  if (place) page.text(place, 4, page.colors.dim);
  if (first.sdk?.setting) page.text(first.sdk.setting, 4, page.colors.dim);
  if (first.evidence.entry) {
    page.text(first.message, 2);
    writeEntry(page, first.evidence.entry);
  }
}

export function writeBriefly(page: Page, faults: readonly SharedFault[]): void {
  for (const [heading, group] of bySdk(faults, ([{ sdk }]) => sdk)) {
    page.gap();
    if (heading) page.text(`${heading}:`);
    for (const fault of group) writeLine(page, fault);
  }
}
