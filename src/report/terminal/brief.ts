/** Warnings and advisories, a line each. Those that come with the SDK stand together. */
import type { Result } from "../../results/result.ts";
import { exchangesText, sdkName } from "../details.ts";
import { groupBy, plural, standingOf, titleOf } from "../outline.ts";
import type { Page } from "./page.ts";

/** One fault, and in a fleet the same fault of other servers. */
export type SharedFault = [Result, ...Result[]];

function writeLine(page: Page, [first, ...others]: SharedFault): void {
  const more = others.length > 0 ? ` (and ${plural(others.length, "more server")})` : "";
  page.line(standingOf(first), titleOf(first) + more, first.check);
  const place = [exchangesText(first), first.errorText].filter(Boolean).join(": ");
  if (place) page.text(place, 4, page.colors.dim);
  if (first.sdk?.setting) page.text(first.sdk.setting, 4, page.colors.dim);
}

export function writeBriefly(page: Page, faults: readonly SharedFault[]): void {
  const groups = groupBy(faults, ([{ sdk }]) => (sdk ? sdkName(sdk) : ""));
  for (const [sdk, group] of [...groups].sort(([a], [b]) => a.localeCompare(b))) {
    page.gap();
    if (sdk) page.text(`From the SDK (a bare server on ${sdk} has them too):`);
    for (const fault of group) writeLine(page, fault);
  }
}
