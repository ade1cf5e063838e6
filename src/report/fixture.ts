/** Which results of a report become fixtures, and what each asserts. */
import { join } from "node:path";
import type { Exchange } from "../capture/exchange.ts";
import { writeAtomically } from "../files.ts";
import { PLACEHOLDER } from "../placeholders.ts";
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import { fixtureOf } from "../script/http-file/fixture.ts";
import { messagesReceived } from "../script/received.ts";
import { isResponse } from "../wire/jsonrpc.ts";

/** The result's own assertion, or failing that one that tells its trial from its control. */
export function assertionOf({ verdict, evidence }: Result): string | undefined {
  const trial = evidence.trial?.at(-1);
  if (evidence.assertion !== undefined || !trial || verdict === "pass") return evidence.assertion;
  const control = evidence.control?.at(-1);
  const succeeded = (step: Exchange) => messagesReceived(step).find(isResponse)?.kind === "result";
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
