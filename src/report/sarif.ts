/** SARIF 2.1.0. Only faults are results there, since code scanning shows each as an alert. */
import { createHash } from "node:crypto";
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import type { ReportTarget } from "../results/run.ts";
import { areaOf, exitCodeOf } from "../results/summary.ts";
import { ENTRY_LABEL, sdkText } from "./details.ts";
import { inline } from "./markdown/text.ts";
import {
  attemptsText,
  clauseText,
  entryName,
  groupBy,
  isFault,
  linkOf,
  partyText,
  problemsOf,
  revisionsText,
  staleText,
  subjectOf,
  targetText,
  worstFirst,
} from "./outline.ts";
import { jsonText, printable } from "../printable.ts";
import { filesOf, physicalLocation } from "./sarif-location.ts";

const SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json";
const LEVELS: Record<string, string> = { fail: "error", warn: "warning", advisory: "note" };
const STALE = "baseline/stale-entry";

/** Even in plain text, SARIF reads `[text](target)` as a link and `{0}` as a placeholder. */
function message(text: string): { text: string } {
  const plain = printable(text).replace(/\{\d+\}/g, "{$&}");
  return { text: plain.includes("](") ? plain.replace(/[\\[\]]/g, "\\$&") : plain };
}

function locations(subject: string, files: string[], name?: string) {
  const logicalLocations = [{ name: printable(subject), kind: "resource" }];
  return [{ physicalLocation: physicalLocation(files, name), logicalLocations }];
}

/** GitHub reads only `primaryLocationLineHash`, and without it tells results apart by their line. */
function fingerprints(...parts: (string | undefined)[]) {
  const hash = createHash("sha256").update(JSON.stringify(parts)).digest("hex");
  return { "mcpWitness/v1": hash, primaryLocationLineHash: `${hash.slice(0, 16)}:1` };
}

function ruleOf({ check, title, headline, clause, fix, verdict }: Result) {
  const help = [`${clause.document} (${clause.level}).`, clauseText(clause), fix].join(" ").trim();
  return {
    id: check,
    shortDescription: message(headline ?? title),
    fullDescription: message(clause.summary),
    helpUri: linkOf(clause),
    help: { ...message(help), markdown: inline(help) },
    defaultConfiguration: { level: LEVELS[verdict] },
    properties: { tags: ["mcp", areaOf(check)] },
  };
}

function resultOf(result: Result, report: Report, target: ReportTarget | undefined) {
  const { check, server, party, verdict, attempts, clause, evidence } = result;
  const about = `${partyText(result)}, ${revisionsText(result)}, ${attemptsText(result)}`;
  const sentences = [
    server !== undefined && `${server}:`,
    `${result.message} (${about})`,
    result.sdk && sdkText(result.sdk),
    evidence.entry && `${ENTRY_LABEL}: ${evidence.entry.replace(/\s*\n\s*/g, " ")}`,
  ];
  return {
    ruleId: check,
    level: LEVELS[verdict],
    message: message(sentences.filter(Boolean).join(" ")),
    locations: locations(
      server ?? targetText(target) ?? subjectOf(report),
      [...filesOf(report.target), ...filesOf(target)],
      server,
    ),
    partialFingerprints: fingerprints(check, party, server, result.revision),
    properties: {
      verdict,
      party,
      component: result.component,
      revision: result.revision,
      attempts,
      clause,
      repro: evidence.repro,
      entry: evidence.entry,
      sdk: result.sdk,
    },
  };
}

function invocationOf(report: Report) {
  const problems = problemsOf(report);
  const on = (server: string | undefined) => (server === undefined ? "" : `${server}: `);
  const unsure = report.results.filter(({ verdict }) => verdict === "inconclusive");
  const started = new Date(report.startedAt);
  return {
    executionSuccessful: problems.length === 0,
    exitCode: exitCodeOf(report),
    startTimeUtc: Number.isNaN(started.getTime()) ? undefined : started.toISOString(),
    toolExecutionNotifications: [
      ...problems.map(({ server, cause, next }) => ({
        level: "error",
        message: message(`${on(server)}${cause} ${next}`),
      })),
      ...report.results.flatMap(({ server, check, accepted }) =>
        accepted === undefined
          ? []
          : { level: "note", message: message(`${on(server)}${check} is accepted: ${accepted}`) },
      ),
      ...unsure.map((result) => ({
        level: "note",
        message: message(`${on(result.server)}${result.check} is inconclusive: ${result.message}`),
      })),
    ],
  };
}

export function toSarif(report: Report): string {
  const { tool, gate, method, conditions, summary } = report;
  // GitHub ignores `suppressions`, so a fault that the baseline accepts cannot be a result.
  const faults = worstFirst(
    report.results.filter((one) => isFault(one) && one.accepted === undefined),
  );
  const targets = new Map(report.fleet?.servers.map(({ name, target }) => [name, target]));
  const stale = (gate?.stale ?? []).map((entry) => ({
    ruleId: STALE,
    level: "error",
    message: message(`${entryName(entry)} no longer fails. ${staleText(entry, gate?.baseline)}`),
    locations: locations(entry.check, gate?.baseline ? [gate.baseline] : [], entry.check),
    partialFingerprints: fingerprints(STALE, entry.check, entry.server),
  }));
  const rules = [
    ...[...groupBy(faults, ({ check }) => check).values()].flatMap((same) =>
      same.slice(0, 1).map(ruleOf),
    ),
    ...(stale.length > 0
      ? [{ id: STALE, shortDescription: message("A baseline lists only what still fails") }]
      : []),
  ];
  const results = faults.map((result) =>
    resultOf(result, report, targets.get(result.server ?? "") ?? report.target),
  );
  const run = {
    tool: { driver: { name: tool.name, version: tool.version, rules } },
    invocations: [invocationOf(report)],
    results: [...results, ...stale],
    properties: { method, conditions, summary },
  };
  return jsonText({ $schema: SCHEMA, version: "2.1.0", runs: [run] });
}
