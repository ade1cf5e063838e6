/** Exchanges as `.http` files with `.jq` assertions, which `replay` and editors both run. */
import { join } from "node:path";
import type { Exchange } from "../capture/exchange.ts";
import { PLACEHOLDER } from "../placeholders.ts";
import { writeAtomically } from "../files.ts";
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import { isResponse } from "../wire/jsonrpc.ts";
import { answersOf } from "./fixture-links.ts";
import { stepText } from "./fixture-steps.ts";
import { comment, FIXTURE_FORMAT, spell } from "./fixture-text.ts";
import { printable } from "../printable.ts";

/** The two files of a fixture. They share a name, and end in `.http` and `.jq`. */
export interface FixtureFiles {
  http: string;
  jq: string;
}

/** What the fixture is about. A whole `Result` will do. */
export type FixtureSubject = Partial<
  Pick<Result, "check" | "title" | "verdict" | "party" | "revision" | "message" | "clause">
>;

/**
 * `assertion` is a jq filter that is true when the server behaves. It reads the answer to the last
 * step as `{ status, headers, body, messages, response }`, and every step's under `.answers`.
 */
export function fixtureOf(
  exchanges: readonly Exchange[],
  assertion: string,
  subject: FixtureSubject = {},
): FixtureFiles {
  const requests = exchanges.flatMap((step) => (step.transport === "http" ? [step.request] : []));
  const endpoint = requests[0]?.url;
  const setting = { steps: exchanges, endpoint, expectsChallenge: /== *401\b/.test(assertion) };
  const steps = exchanges.map((step, index) => stepText(step, index, setting)).join("\n\n");
  const transport = endpoint === undefined ? "stdio" : readsHttp(assertion) ? "http" : undefined;
  const head = [...describe(subject), ...directives(subject, transport)].join("\n");
  const parts = [head, variables(endpoint, steps), steps].filter(Boolean);
  const title = subject.title === undefined ? "" : `${comment("True when", subject.title)}\n`;
  return { http: `${parts.join("\n\n")}\n`, jq: `${title}${assertion.trim()}\n` };
}

const readsHttp = (assertion: string) => /\.(status|headers)\b/.test(assertion);

function describe({ title, message, verdict }: FixtureSubject): string[] {
  return [
    title && comment("Expected", title),
    message && verdict !== "pass" && comment("Seen", message),
    "# Run it with: mcp-witness replay FILE, and --against URL or -- COMMAND",
  ].filter((line) => typeof line === "string" && line !== "") as string[];
}

function directives(subject: FixtureSubject, transport: string | undefined): string[] {
  const { check, revision, clause, verdict, party } = subject;
  const values = {
    format: String(FIXTURE_FORMAT),
    check,
    revision,
    clause: clause && `${clause.level} ${clause.url} ${clause.document}`,
    summary: clause?.summary,
    party: party === "intermediary" ? party : undefined,
    severity: verdict === "warn" || verdict === "advisory" ? verdict : undefined,
    transport,
  };
  return Object.entries(values).flatMap(([name, value]) =>
    value ? [`# @${name} ${printable(value)}`] : [],
  );
}

function variables(endpoint: string | undefined, steps: string): string {
  if (endpoint === undefined) return "";
  const { origin = "", host = "" } = URL.canParse(endpoint) ? new URL(endpoint) : {};
  return Object.entries({ url: endpoint, origin, host })
    .filter(([name]) => steps.includes(`{{${name}}}`))
    .map(([name, value]) => `@${name} = ${spell([value])}`)
    .join("\n");
}

/** The result's own assertion, or failing that one that tells its trial from its control. */
export function assertionOf({ verdict, evidence }: Result): string | undefined {
  const trial = evidence.trial?.at(-1);
  if (evidence.assertion !== undefined || !trial || verdict === "pass") return evidence.assertion;
  const control = evidence.control?.at(-1);
  const succeeded = (step: Exchange) => answersOf(step).find(isResponse)?.kind === "result";
  if (control && succeeded(control) && !succeeded(trial)) return ".response.result != null";
  // What an open stream carries depends on other traffic, which the fixture does not hold.
  if (trial.transport === "http" && trial.keptOpen) return undefined;
  const body = trial.transport === "http" ? trial.response?.body : trial.lines.join("\n");
  const marks = evidence.marks?.filter((mark) => mark !== "" && body?.includes(mark)) ?? [];
  if (marks.length === 0) return undefined;
  const present = marks.map((mark) => `contains(${JSON.stringify(mark)})`).join(" and ");
  const gone = `(.body | ${present} | not)`;
  return succeeded(trial) ? `.response.result != null and ${gone}` : gone;
}

/**
 * Writes a fixture for each result about a server that holds an exchange and has something to
 * assert. Returns the paths of the `.http` files.
 */
export function writeFixtures(dir: string, report: Report): string[] {
  const taken = new Set<string>();
  return report.results.flatMap((result) => {
    const { party, verdict, evidence } = result;
    if (party === "client" || verdict === "skip" || verdict === "inconclusive") return [];
    const assertion = assertionOf(result);
    if (!evidence.trial?.length || assertion === undefined) return [];
    // No live answer holds a placeholder, so a filter that looks for one could never fail.
    if (PLACEHOLDER.test(assertion)) return [];
    const { http, jq } = fixtureOf(evidence.trial, assertion, result);
    const stem = join(dir, freeName(result, taken));
    writeAtomically(`${stem}.jq`, jq);
    writeAtomically(`${stem}.http`, http);
    return [`${stem}.http`];
  });
}

function freeName({ server, check, revision }: Result, taken: Set<string>): string {
  const slug = (text: string) => text.replace(/[^A-Za-z0-9_-]+/g, "-").slice(0, 100) || "-";
  const stem = join(server === undefined ? "" : slug(server), `${slug(check)}.${slug(revision)}`);
  let name = stem;
  // Some file systems ignore case.
  for (let count = 2; taken.has(name.toLowerCase()); count++) name = `${stem}.${count}`;
  taken.add(name.toLowerCase());
  return name;
}
