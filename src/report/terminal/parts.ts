/** The parts that only some reports have. */
import type { Finding } from "../../results/findings.ts";
import type { Fleet } from "../../results/fleet.ts";
import type { Observation } from "../../results/observations.ts";
import type { Settlement } from "../../results/settlement.ts";
import type { Timeline } from "../../results/timeline.ts";
import {
  declaredText,
  findingFacts,
  fleetTitle,
  measuresText,
  serversWorstFirst,
  serverStanding,
  TICKS,
  timelineText,
  triedText,
} from "../details.ts";
import { blameText, durationText, SIGNS } from "../outline.ts";
import type { Page } from "./page.ts";
import { writeClause } from "./result.ts";

export function writeSettlement(page: Page, settlement: Settlement): void {
  const { ruling, differences, firstFix, liveRunWouldAdd, bundle } = settlement;
  page.heading(`Ruling: ${blameText(settlement).replace(/^./, (first) => first.toLowerCase())}`);
  page.gap();
  page.text(ruling, 2);
  for (const { description, party, clause } of differences) {
    page.gap();
    page.labelled("Differs", party ? `${description} (${party})` : description);
    if (clause) writeClause(page, clause);
  }
  page.gap();
  if (triedText(settlement)) page.labelled("Tried", triedText(settlement));
  if (firstFix) page.labelled("Fix", firstFix);
  if (liveRunWouldAdd) page.labelled("Live", liveRunWouldAdd);
  if (bundle) page.labelled("Bundle", bundle);
}

export function writeFindings(page: Page, findings: readonly Finding[]): void {
  page.heading("Patterns in the traffic");
  for (const finding of findings) {
    page.gap();
    page.text(finding.message, 2);
    for (const [label, text] of findingFacts(finding)) page.labelled(label, text, { width: 11 });
  }
}

export function writeObservations(page: Page, observations: readonly Observation[]): void {
  page.heading("Declared and observed");
  const rows = observations.map((seen) => [seen.feature, declaredText(seen), seen.observed]);
  page.table([["", "declared", "observed"], ...rows], { left: 3 });
  page.gap();
  for (const seen of observations) {
    if (measuresText(seen)) page.text(`${seen.feature}: ${measuresText(seen)}`, 2, page.colors.dim);
  }
}

const TRACK = 72;
const DIGITS = "23456789";

/** Events that share a column are shown as their count, so a burst does not look like one event. */
function trackOf({ events, durationMs }: Timeline, scale: number): string {
  const column = (at: number) =>
    Math.max(0, Math.min(TRACK - 1, Math.round((at / scale) * (TRACK - 1))));
  const track = Array.from({ length: column(durationMs) + 1 }, () => "─");
  const counts = new Map<number, number>();
  for (const { at, kind } of events) {
    const here = column(at);
    if (kind === "event" || kind === "result") counts.set(here, (counts.get(here) ?? 0) + 1);
    const count = counts.get(here) ?? 0;
    if (count > 1 && kind !== "cut") track[here] = DIGITS[count - 2] ?? "#";
    else if (count === 0 || kind !== "keep-alive") track[here] = TICKS[kind];
  }
  return Array.from(track, (tick) => tick ?? "─").join("");
}

export function writeTimelines(page: Page, timelines: readonly Timeline[]): void {
  const scale = Math.max(1, ...timelines.map(({ durationMs }) => durationMs));
  page.heading("When each part of the stream arrived");
  for (const timeline of timelines) {
    page.gap();
    page.text(timeline.label, 2);
    page.raw(`    ${trackOf(timeline, scale)}`);
    page.text(timelineText(timeline), 4, page.colors.dim);
  }
  page.gap();
  page.raw(page.colors.dim(`    0${durationText(scale).padStart(TRACK - 1)}`));
  const legend = Object.entries(TICKS).map(([kind, tick]) => `${tick} ${kind}`);
  page.text(`${legend.join("  ")}  2-9 so many at once`, 4, page.colors.dim);
}

export function writeFleet(page: Page, fleet: Fleet): void {
  page.heading(fleetTitle(fleet));
  const rows = serversWorstFirst(fleet).map((server) => {
    const { verdicts, score } = server.summary;
    const counts = [verdicts.fail, verdicts.warn, verdicts.advisory, verdicts.inconclusive];
    const outcome = server.problem ? "no verdict" : `${score.passed} of ${score.of}`;
    return [`${SIGNS[serverStanding(server)]} ${server.name}`, ...counts.map(String), outcome];
  });
  page.table([["", "fail", "warn", "advisory", "inconclusive", "passed"], ...rows]);
}
