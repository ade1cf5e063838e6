/** Markdown for a pull request or a job summary. */
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import type { Settlement } from "../results/settlement.ts";
import {
  bySdk,
  COUNTED,
  countRows,
  declaredText,
  ENTRY_LABEL,
  exchangesText,
  findingFacts,
  measuresText,
  sdkText,
  serversWorstFirst,
  serverStanding,
  skippedOf,
  timelineText,
  triedText,
} from "./details.ts";
import { blocks, bullets, code, fenced, folded, inline, table } from "./markdown/text.ts";
import {
  attemptsText,
  callsText,
  clauseText,
  countsText,
  entryName,
  factsOf,
  headlineOf,
  isFault,
  linkOf,
  partyText,
  problemsOf,
  revisionsText,
  scoreText,
  SIGNS,
  staleText,
  standingOf,
  subjectOf,
  titleOf,
  worstFirst,
} from "./outline.ts";
import { evidenceText } from "./terminal/result.ts";
import type { HostTable } from "../results/hosts.ts";
import {
  CONTEXT_TITLE,
  contextRows,
  contextText,
  hostRows,
  HOSTS_LEGEND,
  HOSTS_TITLE,
} from "./host-table.ts";

/** GitHub refuses a comment of more than 65,536 characters. */
const ROOM = { failures: 24_000, table: 5000, stderr: 2000 };

const on = (server: string | undefined) => (server === undefined ? "" : `${inline(server)}: `);

/** As many of the items as fit, and how many did not. */
function fitting<T>(items: readonly T[], room: number, write: (item: T) => string) {
  const shown: string[] = [];
  for (const item of items) {
    const text = write(item);
    if ((room -= text.length) < 0) break;
    shown.push(text);
  }
  return { shown, rest: items.slice(shown.length) };
}

const leftOut = (count: number) => count > 0 && `${count} more are in the HTML and JSON reports.`;

function section<T>(
  title: string,
  head: string[],
  items: readonly T[] = [],
  row: (item: T) => string[],
) {
  if (items.length === 0) return undefined;
  const { shown, rest } = fitting(items, ROOM.table, (item) => row(item).join(" | "));
  return blocks(
    `### ${title}`,
    table([head, ...shown.map((line) => [line])]),
    leftOut(rest.length),
  );
}

function cited(clause: Result["clause"]): string {
  const link = linkOf(clause)?.replace(/[()]/g, "\\$&");
  const name = inline(clause.document);
  return `${link ? `[${name}](${link})` : name} (${clause.level}). ${inline(clauseText(clause))}`;
}

function remarksOn(result: Result): string[] {
  const { errorText, sdk } = result;
  const remarks = { "Seen in": exchangesText(result), Error: errorText, SDK: sdk && sdkText(sdk) };
  return Object.entries(remarks).flatMap(([label, text]) =>
    text ? `**${label}** ${inline(text)}` : [],
  );
}

function inFull(result: Result): string {
  const { check, clause, message, evidence, fix } = result;
  const bytes = evidenceText(evidence);
  return blocks(
    `### ${SIGNS[standingOf(result)]} ${inline(titleOf(result))}`,
    [
      code(check),
      partyText(result),
      clause.level,
      inline(revisionsText(result)),
      attemptsText(result),
    ].join(" · "),
    inline(message),
    bytes && fenced(bytes),
    `**Clause** ${cited(clause)}`,
    fix && `**Fix** ${inline(fix)}`,
    evidence.entry && blocks(`**${ENTRY_LABEL}**`, fenced(evidence.entry)),
    ...remarksOn(result),
    evidence.repro && folded("Repro", fenced(evidence.repro, "sh")),
  );
}

function resultTable(title: string, results: readonly Result[]) {
  return section(title, ["", "Check", "What happened", "Attempts"], results, (result) => {
    const { check, server, component, message, fix, accepted, clause } = result;
    const link = linkOf(clause)?.replace(/[()|]/g, "\\$&");
    const more =
      accepted === undefined ? fix && `**Fix** ${inline(fix)}` : `**Accepted** ${inline(accepted)}`;
    return [
      `${SIGNS[standingOf(result)]} ${result.verdict}`,
      on(server) +
        (link ? `[${code(check)}](${link})` : code(check)) +
        (component ? ` (${component})` : ""),
      [inline(message), more, ...remarksOn(result)].filter(Boolean).join(" "),
      attemptsText(result),
    ];
  });
}

function ruling(settlement: Settlement): string {
  const { differences, firstFix, liveRunWouldAdd } = settlement;
  const differs = differences.map(({ description, party, clause }) =>
    [inline(description), party && `(${party})`, clause && cited(clause)].filter(Boolean).join(" "),
  );
  return blocks(
    "### Ruling",
    inline(settlement.ruling),
    bullets(differs),
    triedText(settlement) && `**Tried** ${triedText(settlement)}`,
    firstFix && `**Fix** ${inline(firstFix)}`,
    liveRunWouldAdd && `**A live run would add** ${inline(liveRunWouldAdd)}`,
  );
}

function problems(report: Report): string {
  const { shown, rest } = fitting(problemsOf(report), ROOM.table, (problem) =>
    blocks(
      `### ? ${on(problem.server)}${problem.attempts ? `No verdict (${problem.attempts})` : "The run is incomplete"}`,
      inline(problem.cause.slice(0, ROOM.stderr)),
      problem.stderr && fenced(problem.stderr.slice(-ROOM.stderr)),
      `**Next** ${inline(problem.next)}`,
    ),
  );
  return blocks(...shown, leftOut(rest.length));
}

function hostParts(hosts: HostTable): string {
  const head = ["", ...hosts.columns.map(({ name }) => inline(name))];
  return blocks(
    section(HOSTS_TITLE, head, hostRows(hosts, true), (row) => row.map(inline)),
    inline(HOSTS_LEGEND),
    section(CONTEXT_TITLE, ["Tool", "Tokens"], contextRows(hosts), (row) => row.map(inline)),
    inline(contextText(hosts)),
  );
}

function parts({ findings, observations, timelines, fleet, gate, hosts }: Report): string {
  return blocks(
    hosts && hostParts(hosts),
    section("Stale baseline entries", ["No longer fails", ""], gate?.stale, (entry) => [
      inline(entryName(entry)),
      inline(staleText(entry, gate?.baseline)),
    ]),
    section("Patterns in the traffic", ["Seen", "Details"], findings, (finding) => [
      inline(finding.message),
      findingFacts(finding)
        .map(([label, text]) => `**${label}** ${inline(text)}`)
        .join(" "),
    ]),
    section(
      "Declared and observed",
      ["Feature", "Declared", "Observed", "Measured"],
      observations,
      (seen) => [seen.feature, declaredText(seen), seen.observed, measuresText(seen)].map(inline),
    ),
    section("Streams", ["Stream", "What arrived"], timelines, (timeline) =>
      [timeline.label, timelineText(timeline)].map(inline),
    ),
    section("Servers", ["Server", "Results"], fleet && serversWorstFirst(fleet), (server) => [
      `${SIGNS[serverStanding(server)]} ${inline(server.name)}`,
      `${server.problem ? "No full verdict. " : ""}${countsText(server.summary.verdicts)}`,
    ]),
  );
}

function coverage(report: Report): string {
  const { levels, areas } = countRows(report.summary);
  const rows = [...levels, ...areas].map(([name, counts]) => [inline(name), ...counts.map(String)]);
  const skipped = skippedOf(report).map(({ text }) => inline(text));
  const calls = callsText(report);
  return folded(
    "What was checked, and what was skipped",
    blocks(
      table([["", ...COUNTED], ...rows]),
      bullets(skipped),
      calls && `Called: ${inline(calls)}`,
    ),
  );
}

export function toMarkdown(report: Report): string {
  const { results, settlement, notes, summary, tool } = report;
  const { tone, text } = headlineOf(report);
  const sorted = worstFirst(results);
  // A mended entry does not fit in a table.
  const needsRoom = (one: Result) =>
    standingOf(one) === "fail" || (one.evidence.entry !== undefined && one.accepted === undefined);
  const full = fitting(sorted.filter(needsRoom), ROOM.failures, inFull);
  const milder = sorted.filter((result) => isFault(result) && !needsRoom(result));
  const noted = fitting(notes, ROOM.table, inline);
  const page = blocks(
    `## ${SIGNS[tone]} ${inline(subjectOf(report))}: ${text}`,
    results.length > 0 && `${countsText(summary.verdicts)}. ${settlement ? "" : scoreText(report)}`,
    bullets(factsOf(report).map(([label, fact]) => `**${label}** ${inline(fact)}`)),
    settlement && ruling(settlement),
    problems(report),
    ...full.shown,
    resultTable("More faults", full.rest),
    ...bySdk(milder, ({ sdk }) => sdk).map(([heading, group]) =>
      resultTable(inline(heading) || "Warnings, advisories and known faults", group),
    ),
    resultTable(
      "Inconclusive",
      sorted.filter(({ verdict }) => verdict === "inconclusive"),
    ),
    parts(report),
    notes.length > 0 && blocks("### Notes", bullets(noted.shown), leftOut(noted.rest.length)),
    results.length > 0 && coverage(report),
    `<sub>${inline(`${tool.name} ${tool.version}`)}</sub>`,
  );
  return `${page}\n`;
}
