/** The report as one file to send on. */
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import type { Counts } from "../results/run.ts";
import { COUNTED, countRows, skippedOf } from "./details.ts";
import { Badge, Copyable, documentOf, Facts, Section, Table } from "./html/document.tsx";
import { FleetGrid } from "./html/fleet.tsx";
import { Findings, Observations, Ruling, Timelines } from "./html/parts.tsx";
import { Prose } from "./html/prose.tsx";
import { anchorOf, Results } from "./html/results.tsx";
import {
  attemptsText,
  callsText,
  countsText,
  entryName,
  factsOf,
  headlineOf,
  partyText,
  problemsOf,
  scoreText,
  SIGNS,
  staleText,
  standingOf,
  subjectOf,
  titleOf,
  worstFirst,
} from "./outline.ts";
import { printable } from "../printable.ts";
import { Hosts } from "./html/hosts.tsx";

function Shares({ counts }: { counts: Counts }) {
  const total = COUNTED.reduce((sum, verdict) => sum + counts[verdict], 0);
  const percent = (count: number) => `${((100 * count) / total).toFixed(2)}%`;
  let before = 0;
  return (
    <svg class="share" aria-hidden="true">
      {COUNTED.map((verdict) => {
        const x = percent(before);
        before += counts[verdict];
        return <rect class={verdict} x={x} width={percent(counts[verdict])} height="10" />;
      })}
    </svg>
  );
}

const FAILURES_LINKED = 8;

function Failures({ listed }: { listed: readonly Result[] }) {
  const failures = listed.filter((result) => standingOf(result) === "fail");
  if (failures.length === 0) return null;
  return (
    <ul>
      {failures.slice(0, FAILURES_LINKED).map((result, index) => (
        <li>
          <a href={`#${anchorOf(index)}`}>
            <Prose text={titleOf(result)} />
          </a>{" "}
          <span class="soft small">{`${partyText(result)} · ${attemptsText(result)}`}</span>
        </li>
      ))}
      {failures.length > FAILURES_LINKED && <li>{failures.length - FAILURES_LINKED} more</li>}
    </ul>
  );
}

function Verdict({ report, listed }: { report: Report; listed: readonly Result[] }) {
  const { tone, text } = headlineOf(report);
  const { results, summary, settlement, notes } = report;
  return (
    <header>
      <div class={`card edged stack ${tone}`}>
        <div>
          <h1>
            <span aria-hidden="true">{SIGNS[tone]} </span>
            {text}
          </h1>
          <p class="subject">{printable(subjectOf(report))}</p>
        </div>
        <Failures listed={listed} />
        {results.length > 0 && !settlement && (
          <div class="stack tight">
            <Shares counts={summary.verdicts} />
            <p>
              {countsText(summary.verdicts)}. <span class="soft">{scoreText(report)}</span>
            </p>
          </div>
        )}
        <Facts facts={[...factsOf(report), ...notes.map((note) => ["Note", note] as const)]} />
      </div>
    </header>
  );
}

function Obstacles({ report }: { report: Report }) {
  const problems = problemsOf(report);
  const { stale = [], baseline } = report.gate ?? {};
  if (problems.length + stale.length === 0) return null;
  return (
    <Section title="What needs attention first">
      {problems.map(({ server, attempts, cause, next, stderr }) => (
        <div class="card stack tight">
          <p>
            <Badge
              standing="inconclusive"
              text={[server, attempts ? `No verdict (${attempts})` : "The run is incomplete"]
                .filter(Boolean)
                .join(": ")}
            />
          </p>
          <Facts
            facts={[
              ["Cause", cause],
              ["Next", next],
            ]}
          />
          <Copyable label="Standard error" text={stderr} />
        </div>
      ))}
      {stale.map((entry) => (
        <div class="card">
          <Badge standing="fail" text={`${entryName(entry)} no longer fails`} />
          <p>{printable(staleText(entry, baseline))}</p>
        </div>
      ))}
    </Section>
  );
}

function CountRows({ rows }: { rows: [string, number[]][] }) {
  return (
    <tbody>
      {rows.map(([name, counts]) => (
        <tr>
          <th scope="row">{printable(name)}</th>
          {counts.map((count, column) => (
            <td class={count > 0 ? `toned ${COUNTED[column]}` : "soft"}>{count || "·"}</td>
          ))}
        </tr>
      ))}
    </tbody>
  );
}

function Coverage({ report }: { report: Report }) {
  const { levels, areas } = countRows(report.summary);
  const calls = callsText(report);
  const skipped = skippedOf(report);
  return (
    <Section title="What was checked, and what was skipped">
      <div class="pair">
        <Table
          label="Counts by level and area"
          kind="counts small"
          head={["Level or area", ...COUNTED]}
        >
          <CountRows rows={levels} />
          <CountRows rows={areas} />
        </Table>
        <div class="card stack">
          {skipped.length === 0 && <p>No check was skipped.</p>}
          {skipped.map(({ text, checks }) => (
            <div>
              {printable(text)}
              <p class="soft small">{printable(checks.join(", "))}</p>
            </div>
          ))}
          {calls && <Facts facts={[["Called", calls]]} />}
        </div>
      </div>
    </Section>
  );
}

export function toHtml(report: Report): string {
  const { tool, command, settlement, findings, observations, timelines, fleet } = report;
  // A large fleet has a hundred thousand passes. Its grid counts them, and no browser could list them.
  const listed = worstFirst(report.results).filter(
    ({ verdict }) => !fleet || (verdict !== "pass" && verdict !== "skip"),
  );
  return documentOf(
    `${subjectOf(report)}: ${headlineOf(report).text}`,
    `${tool.name} ${tool.version} · ${command}`,
    <>
      <Verdict report={report} listed={listed} />
      <main>
        {settlement && <Ruling settlement={settlement} />}
        {fleet && <FleetGrid fleet={fleet} listed={listed} />}
        <Obstacles report={report} />
        {findings?.length ? <Findings findings={findings} /> : null}
        {report.hosts && <Hosts table={report.hosts} />}
        {observations?.length ? <Observations observations={observations} /> : null}
        {timelines?.length ? <Timelines timelines={timelines} /> : null}
        {listed.length > 0 && <Results results={listed} report={report} />}
        {report.results.length > 0 && <Coverage report={report} />}
      </main>
    </>,
  );
}
