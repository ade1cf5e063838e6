/** JUnit XML: a suite for each server, and a case for each result. Only a pass counts as passed. */
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import type { Run } from "../results/run.ts";
import { areaOf, turnsRed } from "../results/summary.ts";
import {
  attemptsText,
  entryName,
  factsOf,
  groupBy,
  headlineOf,
  isFault,
  staleText,
  standingOf,
  subjectOf,
} from "./outline.ts";
import { printable, printableLines } from "../printable.ts";
import { resultText } from "./terminal/result.ts";

interface Case {
  classname: string;
  name: string;
  outcome?: { element: "failure" | "error" | "skipped"; type: string; message: string };
  text: string;
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** XML cannot hold lone surrogates or U+FFFE and U+FFFF at all, even as references. */
const escaped = (text: string) =>
  text.replace(/[&<>"\p{Cs}\ufffe\uffff]/gu, (char) => ENTITIES[char] ?? "\ufffd");

function element(name: string, attributes: Record<string, string | number>, content = ""): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${escaped(printable(String(value)))}"`,
  );
  return `<${name}${pairs.join("")}${content ? `>${content}</${name}>` : "/>"}`;
}

const nested = (children: string[], indent: string) =>
  `${children.map((child) => `\n${indent}  ${child}`).join("")}\n${indent}`;

function caseOf(result: Result, report: Report): Case {
  const { check, revision, title, message, verdict, accepted, unlock } = result;
  const named = { classname: areaOf(check), name: `${check} (${revision}): ${title}` };
  if (verdict === "pass") return { ...named, text: `${message} (${attemptsText(result)})` };
  const text = isFault(result) ? resultText(result) : "";
  if (turnsRed(result, report)) {
    return { ...named, text, outcome: { element: "failure", type: verdict, message } };
  }
  const why = `${standingOf(result)}: ${accepted ?? message}${unlock ? ` (${unlock})` : ""}`;
  return { ...named, text, outcome: { element: "skipped", type: verdict, message: why } };
}

function problemCases({ problem }: Run): Case[] {
  if (!problem) return [];
  const outcome = { element: "error", type: "no-verdict", message: problem.cause } as const;
  const text = [problem.cause, problem.stderr, problem.next].filter(Boolean).join("\n\n");
  return [{ classname: "run", name: "The run reaches a verdict", outcome, text }];
}

function staleCases({ gate }: Report): Case[] {
  return (gate?.stale ?? []).map((entry) => ({
    classname: "baseline",
    name: `${entryName(entry)} still fails`,
    outcome: { element: "failure", type: "stale", message: `${entryName(entry)} no longer fails.` },
    text: staleText(entry, gate?.baseline),
  }));
}

function caseXml({ classname, name, outcome, text }: Case): string {
  const body = escaped(printableLines(text));
  const output = body ? [element("system-out", {}, body)] : [];
  let children = output;
  if (outcome?.element === "skipped") {
    children = [element("skipped", {}, escaped(printable(outcome.message))), ...output];
  } else if (outcome) {
    children = [element(outcome.element, { type: outcome.type, message: outcome.message }, body)];
  }
  return element("testcase", { classname, name }, nested(children, "    "));
}

function totals(cases: readonly Case[]) {
  const count = (name: string) => cases.filter(({ outcome }) => outcome?.element === name).length;
  return {
    tests: cases.length,
    failures: count("failure"),
    errors: count("error"),
    skipped: count("skipped"),
  };
}

const seconds = ({ durationMs }: Run) => (durationMs / 1000).toFixed(3);

function suiteXml(name: string, run: Run, cases: Case[], verdict?: string): string {
  const facts = [...(verdict ? [["Verdict", verdict] as const] : []), ...factsOf(run)];
  const properties = facts.map(([label, value]) => element("property", { name: label, value }));
  return element(
    "testsuite",
    { name, ...totals(cases), time: seconds(run), timestamp: run.startedAt.slice(0, 19) },
    nested([element("properties", {}, nested(properties, "    ")), ...cases.map(caseXml)], "  "),
  );
}

export function toJunit(report: Report): string {
  const servers = report.fleet?.servers ?? [];
  const names = new Set(servers.map(({ name }) => name));
  const byServer = groupBy(report.results, ({ server = "" }) =>
    names.has(server) ? server : undefined,
  );
  const casesOf = (run: Run, server?: string) => [
    ...problemCases(run),
    ...(byServer.get(server) ?? []).map((result) => caseOf(result, report)),
  ];
  const own = [...casesOf(report), ...staleCases(report)];
  const fleet = servers.map((server) => ({ server, cases: casesOf(server, server.name) }));
  const suites = [
    ...(own.length > 0 || fleet.length === 0
      ? [suiteXml(subjectOf(report), report, own, headlineOf(report).text)]
      : []),
    ...fleet.map(({ server, cases }) => suiteXml(server.name, server, cases)),
  ];
  const { tests, failures, errors } = totals([...own, ...fleet.flatMap(({ cases }) => cases)]);
  const name = `${report.tool.name} ${report.command}`;
  const root = element(
    "testsuites",
    { name, tests, failures, errors, time: seconds(report) },
    nested(suites, ""),
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n${root}\n`;
}
