/** The report for a person at a terminal: the worst first, and the verdict last. */
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import { turnsRed } from "../results/summary.ts";
import {
  attemptsText,
  entryName,
  factsOf,
  groupBy,
  isFault,
  plural,
  problemsOf,
  SIGNS,
  staleText,
  standingOf,
  worstFirst,
} from "./outline.ts";
import { Page } from "./terminal/page.ts";
import {
  writeFindings,
  writeFleet,
  writeObservations,
  writeSettlement,
  writeTimelines,
} from "./terminal/parts.ts";
import { writeBriefly, type SharedFault } from "./terminal/brief.ts";
import { writeInFull, writeStderr } from "./terminal/result.ts";
import { writeInconclusive, writeSummary } from "./terminal/summary.ts";
import { writeContextCost, writeHostTable, writeLoss } from "./terminal/hosts.ts";

export interface TerminalOptions {
  color?: boolean;
  /** Shows every result in full, with long repros and the tables. */
  verbose?: boolean;
}

const SERVERS_NAMED = 10;

function writeProblems(page: Page, report: Report, verbose: boolean): void {
  for (const { server, attempts, cause, next, stderr } of problemsOf(report)) {
    const title = attempts ? "No verdict" : "The run is incomplete";
    page.gap();
    page.signed("inconclusive", server === undefined ? title : `${server}: ${title}`, attempts);
    page.gap();
    page.text(cause, 2);
    writeStderr(page, stderr, verbose);
    page.gap();
    page.labelled("Next", next);
  }
}

/** In a fleet, a fault that many servers share is shown once, unless each has its own mended entry. */
function writeFaults(page: Page, report: Report, verbose: boolean): void {
  const faults = worstFirst(report.results.filter(isFault));
  if (verbose) return faults.forEach((result) => writeInFull(page, result, true));
  const open = faults.filter(({ accepted }) => accepted === undefined);
  const groups = groupBy(open, (r) =>
    report.fleet && !r.evidence.entry ? `${r.verdict} ${r.check}` : r,
  );
  const milder: SharedFault[] = [];
  for (const [first, ...others] of groups.values()) {
    if (!first) continue;
    if (!turnsRed(first, report)) {
      milder.push([first, ...others]);
      continue;
    }
    writeInFull(page, first, false);
    const names = [
      ...new Set(others.flatMap(({ server = "" }) => (server === first.server ? [] : server))),
    ];
    const rest = names.length > SERVERS_NAMED ? ` and ${names.length - SERVERS_NAMED} more` : "";
    if (names.length > 0) page.labelled("Also on", names.slice(0, SERVERS_NAMED).join(", ") + rest);
  }
  if (report.hosts) milder.forEach(([first]) => writeLoss(page, first));
  else writeBriefly(page, milder);
}

function writeBaseline(page: Page, { gate, results }: Report, verbose: boolean): void {
  const known = results.filter(({ accepted }) => accepted !== undefined);
  if (known.length > 0 && !verbose) {
    page.gap();
    page.signed("accepted", `The baseline accepts ${plural(known.length, "known fault")}`);
    for (const result of known) page.text(`${entryName(result)}: ${result.accepted}`, 2);
  }
  for (const entry of gate?.stale ?? []) {
    page.gap();
    page.signed("fail", `${entryName(entry)} no longer fails`, "stale baseline entry");
    page.text(staleText(entry, gate?.baseline), 2);
  }
}

function writeTheRest(page: Page, results: readonly Result[]): void {
  page.gap();
  for (const result of worstFirst(results.filter((other) => !isFault(other)))) {
    const { server, check, revision, message, unlock, verdict } = result;
    const about = [server, check, revision, verdict !== "skip" && attemptsText(result)];
    const standing = standingOf(result);
    page.labelled(SIGNS[standing], about.filter(Boolean).join(" · "), {
      indent: 0,
      width: 2,
      paint: page.paintOf(standing),
    });
    page.text(unlock ? `${message} (${unlock})` : message, 4, page.colors.dim);
  }
}

/** Where nothing could be judged, the run's problem already says why. */
function ofStartedRuns(report: Report): Result[] {
  const unstarted = new Set(
    problemsOf(report).flatMap(({ server, attempts }) => (attempts ? [server] : [])),
  );
  return report.results.filter(({ server }) => !unstarted.has(server));
}

export function toTerminal(report: Report, options: TerminalOptions = {}): string {
  const { color = false, verbose = false } = options;
  const page = new Page(color);
  for (const [label, text] of factsOf(report)) page.labelled(label, text, { indent: 0 });
  if (report.settlement) writeSettlement(page, report.settlement);
  if (report.hosts) writeHostTable(page, report.hosts, verbose);
  writeFaults(page, report, verbose);
  writeBaseline(page, report, verbose);
  if (verbose) writeTheRest(page, report.results);
  else writeInconclusive(page, ofStartedRuns(report));
  if (report.findings?.length) writeFindings(page, report.findings);
  if (report.observations?.length) writeObservations(page, report.observations);
  if (report.timelines?.length) writeTimelines(page, report.timelines);
  if (report.hosts) writeContextCost(page, report.hosts, verbose);
  writeProblems(page, report, verbose);
  if (report.fleet) writeFleet(page, report.fleet);
  writeSummary(page, report, verbose);
  return page.toString();
}
