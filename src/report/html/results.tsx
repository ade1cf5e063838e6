/** The list of results, and its filters. */
import type { Report } from "../../results/report.ts";
import type { Result } from "../../results/result.ts";
import type { Run } from "../../results/run.ts";
import { areaOf } from "../../results/summary.ts";
import { bySdk, ENTRY_LABEL, exchangesText, sdkText } from "../details.ts";
import {
  attemptsText,
  clauseText,
  dayOf,
  groupBy,
  isFault,
  linkOf,
  partyText,
  revisionsText,
  standingOf,
  titleOf,
} from "../outline.ts";
import { printable } from "../../printable.ts";
import { Badge, Copyable, Facts } from "./document.tsx";
import { Exchanges } from "./evidence.tsx";
import { Prose } from "./prose.tsx";

const OPEN_AT_FIRST = 3;

export const anchorOf = (index: number) => `result-${index + 1}`;

export function Clause({ clause }: { clause: Result["clause"] }) {
  const link = linkOf(clause);
  const name = printable(clause.document);
  return (
    <div>
      <h3>Clause · {clause.level}</h3>
      {link ? <a href={link}>{name}</a> : name}
      <blockquote>
        <Prose text={clauseText(clause)} />
      </blockquote>
    </div>
  );
}

function Entry({ result, run, index }: { result: Result; run: Run; index: number }) {
  const { check, party, server, clause, message, evidence, fix, unlock, accepted, sdk } = result;
  const standing = standingOf(result);
  const facts = [
    ["Seen in", exchangesText(result)],
    ["Error", result.errorText],
    ["At", evidence.path],
    ["SDK", sdk && `${sdkText(sdk)} (Measured on ${sdk.measured}.)`],
    ["Seed", evidence.seed?.toString()],
    ["Accepted", accepted],
    ["Runs with", unlock],
  ] as const;
  return (
    <details
      id={anchorOf(index)}
      class={`result ${standing}`}
      open={standing === "fail" && index < OPEN_AT_FIRST}
      data-standing={standing}
      data-party={party}
      data-area={printable(areaOf(check))}
      data-server={server && printable(server)}
    >
      <summary>
        <span>
          <Badge standing={standing} />
        </span>
        <span>
          <strong>
            <Prose text={titleOf(result)} />
          </strong>
          <span class="soft small">
            {printable(
              `${check} · ${partyText(result)} · ${clause.level} · ${revisionsText(result)}${sdk ? " · from the SDK" : ""}`,
            )}
          </span>
        </span>
        <span class="when small">
          <span>{attemptsText(result)}</span>
          <span class="soft">
            {printable(run.method)} · <time>{printable(dayOf(run))}</time>
          </span>
        </span>
      </summary>
      <div class="stack">
        <p>
          <Prose text={message} />
        </p>
        {facts.some(([, text]) => text) && <Facts facts={facts} />}
        <div class="pair">
          <Clause clause={clause} />
          {fix && (
            <div>
              <h3>Fix</h3>
              <Prose text={fix} />
            </div>
          )}
        </div>
        <Copyable label={ENTRY_LABEL} text={evidence.entry} />
        <Exchanges evidence={evidence} faulty={isFault(result)} />
        <Copyable label="Standard error" text={evidence.stderr} />
        <Copyable label="Repro" text={evidence.repro} />
        <Copyable label="Fixture" text={evidence.fixture} />
      </div>
    </details>
  );
}

function Choice({ name, all, values }: { name: string; all: string; values: string[] }) {
  const distinct = [...new Set(values.map(printable))].sort();
  if (distinct.length < 2) return null;
  return (
    <select name={name} aria-label={`Filter by ${name}`}>
      <option value="">{all}</option>
      {distinct.map((value) => (
        <option value={value}>{value}</option>
      ))}
    </select>
  );
}

function Filters({ results }: { results: readonly Result[] }) {
  const groups = groupBy(results, standingOf);
  const quiet = (standing: string) => standing === "pass" || standing === "skip";
  const allQuiet = [...groups.keys()].every(quiet);
  return (
    <form role="search" data-scripted hidden>
      <div class="filters">
        {[...groups].map(([standing, { length }]) => (
          <label class={`chip ${standing}`}>
            <input
              type="checkbox"
              name="standing"
              value={standing}
              checked={allQuiet || !quiet(standing)}
            />{" "}
            {standing} <b>{length}</b>
          </label>
        ))}
      </div>
      <div class="filters">
        <input type="search" name="search" placeholder="Search" aria-label="Search the results" />
        <Choice name="server" all="All servers" values={results.flatMap((r) => r.server ?? [])} />
        <Choice name="area" all="All areas" values={results.map((r) => areaOf(r.check))} />
        <Choice name="party" all="All parties" values={results.map((r) => r.party)} />
        <button type="button" data-action="fold">
          Open or close all
        </button>
        <span role="status" class="soft small" />
      </div>
    </form>
  );
}

export function Results({ results, report }: { results: readonly Result[]; report: Report }) {
  const runs = new Map(report.fleet?.servers.map((server) => [server.name, server]));
  const entries = results.map((result, index) => ({
    result,
    node: <Entry result={result} run={runs.get(result.server ?? "") ?? report} index={index} />,
  }));
  // A failure stays at the top, whoever wrote the code.
  const groups = bySdk(
    entries.filter(({ result }) => isFault(result)),
    ({ result }) => (standingOf(result) === "fail" ? undefined : result.sdk),
  );
  return (
    <section>
      <h2>Results</h2>
      <Filters results={results} />
      <div class="stack tight">
        {groups.map(([heading, group]) => (
          <div class="faults stack tight">
            {heading && <h3>{printable(heading)}</h3>}
            {group.map(({ node }) => node)}
          </div>
        ))}
        {entries.flatMap(({ result, node }) => (isFault(result) ? [] : node))}
      </div>
    </section>
  );
}
