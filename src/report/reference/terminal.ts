/** What `list` and `explain` print. */
import type { CheckEntry, ClauseEntry, Coverage } from "../../engine/coverage.ts";
import { areaOf } from "../../results/summary.ts";
import { NAME } from "../../version.ts";
import { groupBy, plural } from "../outline.ts";
import { Page } from "../terminal/page.ts";
import { writeClause } from "../terminal/result.ts";
import {
  areaOfClause,
  countRows,
  placesText,
  spanText,
  transportsText,
  uncheckedText,
} from "./wording.ts";

const FACT = { width: 12 };

export function checkList(checks: readonly CheckEntry[], color: boolean): string {
  const page = new Page(color);
  for (const [area, ofArea] of groupBy(checks, ({ id }) => areaOf(id))) {
    page.heading(area);
    for (const { id, title, party, worst, clause } of ofArea) {
      const remark = page.colors.dim(`${party} · ${clause.level} · `) + page.paintOf(worst)(worst);
      page.raw(`  ${id.padEnd(44)} ${remark}`);
      page.text(title, 6, page.colors.dim);
    }
  }
  page.gap();
  page.text(`${plural(checks.length, "check")}. "${NAME} explain ID" says more about one.`);
  return page.toString();
}

export function coverageTable({ clauses, counts }: Coverage, color: boolean): string {
  const page = new Page(color);
  for (const [area, ofArea] of groupBy(clauses, areaOfClause)) {
    page.heading(area);
    for (const clause of ofArea) {
      const { id, level, binds, summary, checks } = clause;
      page.raw(`  ${id.padEnd(48)} ${page.colors.dim(`${binds} · ${level}`)}`);
      page.text(summary, 6);
      page.text(checks.join(", ") || uncheckedText(clause), 6, page.colors.dim);
      const places = placesText(clause);
      if (places) page.text(places, 6, page.colors.dim);
    }
  }
  page.gap();
  page.table(countRows(counts), { indent: 0, left: 2 });
  page.gap();
  page.text("The clauses, their levels and the reasons are model-labelled.");
  return page.toString();
}

export interface Explanation extends CheckEntry {
  /** The demo's faults that make it fail. */
  faults: string[];
}

export function checkExplained(check: Explanation, color: boolean): string {
  const page = new Page(color);
  const others = check.clauses.filter((id) => id !== check.clause.id);
  page.heading(check.title);
  page.gap();
  page.labelled("Check", check.id, FACT);
  page.labelled("Judges", `the ${check.party}`, FACT);
  page.labelled("If broken", check.worst, { ...FACT, paint: page.paintOf(check.worst) });
  page.labelled("Revisions", spanText(check.revisions), FACT);
  page.labelled("Transports", transportsText(check.transports), FACT);
  page.gap();
  writeClause(page, check.clause);
  if (others.length > 0) page.labelled("Also", others.join(", "));
  page.gap();
  page.labelled("Fix", check.fix);
  const [fault] = check.faults;
  const stdio = check.transports.includes("http") ? "" : "--stdio ";
  if (fault)
    page.raw(`  ${page.colors.dim("See it")}  ${NAME} demo serve ${stdio}--fault ${fault}`);
  return page.toString();
}

export function clauseExplained(clause: ClauseEntry, color: boolean): string {
  const page = new Page(color);
  page.heading(clause.summary);
  page.gap();
  page.labelled("Id", clause.id, FACT);
  page.labelled("Binds", clause.binds === "both" ? "both sides" : `the ${clause.binds}`, FACT);
  page.labelled("Revisions", spanText(clause.revisions), FACT);
  page.labelled("Checks", clause.checks.join(", ") || uncheckedText(clause), FACT);
  const places = placesText(clause);
  if (places) page.labelled("Places", places, FACT);
  page.gap();
  writeClause(page, clause);
  return page.toString();
}
