/** The parts that only some reports have. */
import type { Finding } from "../../judge/format/findings.ts";
import type { Fleet } from "../../judge/format/fleet.ts";
import type { Observation } from "../../judge/format/observations.ts";
import type { Result } from "../../judge/format/result.ts";
import type { Counts } from "../../judge/format/run.ts";
import type { Settlement } from "../../judge/format/settlement.ts";
import type { Timeline } from "../../judge/format/timeline.ts";
import { areaOf } from "../../judge/summary.ts";
import {
  COUNTED,
  declaredText,
  measuresText,
  serverStanding,
  TICKS,
  timelineText,
  triedText,
} from "../details.ts";
import { durationText, type Standing } from "../outline.ts";
import { printable } from "../printable.ts";
import { Badge, Copyable, Facts, Section, Table } from "./document.tsx";
import { anchorOf, Clause } from "./results.tsx";

export function Ruling({ settlement }: { settlement: Settlement }) {
  const { ruling, differences, firstFix, liveRunWouldAdd, ledgerEntry } = settlement;
  return (
    <Section title="Ruling">
      <div class="card stack">
        <p>{printable(ruling)}</p>
        {differences.map(({ description, party, clause }) => (
          <div class="pair">
            <div>
              <h3>The difference{party && ` · convicts the ${party}`}</h3>
              {printable(description)}
            </div>
            {clause && <Clause clause={clause} />}
          </div>
        ))}
        <Facts
          facts={[
            ["Tried", triedText(settlement)],
            ["First fix", firstFix],
            ["A live run", liveRunWouldAdd],
          ]}
        />
        <Copyable label="Entry for the workaround ledger" text={ledgerEntry} />
      </div>
    </Section>
  );
}

export function Findings({ findings }: { findings: readonly Finding[] }) {
  return (
    <Section title="Patterns in the traffic">
      {findings.map(({ message, pointsAt, rulesOut }) => (
        <div class="card stack tight">
          <p>{printable(message)}</p>
          <Facts
            facts={[
              ["Points at", pointsAt],
              ["Rules out", rulesOut],
            ]}
          />
        </div>
      ))}
    </Section>
  );
}

const OBSERVED = {
  yes: "pass",
  no: "advisory",
  inconclusive: "inconclusive",
  "not tested": "skip",
} as const;

export function Observations({ observations }: { observations: readonly Observation[] }) {
  return (
    <Section title="Declared and observed">
      <Table label="Declared and observed" head={["Feature", "Declared", "Observed", "Measured"]}>
        <tbody>
          {observations.map((seen) => (
            <tr>
              <th scope="row">{printable(seen.feature)}</th>
              <td>{declaredText(seen)}</td>
              <td>
                <Badge standing={OBSERVED[seen.observed]} text={seen.observed} />
              </td>
              <td class="soft small">{printable(measuresText(seen))}</td>
            </tr>
          ))}
        </tbody>
      </Table>
    </Section>
  );
}

const TICK_TONES = {
  headers: "skip",
  event: "advisory",
  "keep-alive": "skip",
  result: "pass",
  cut: "fail",
} as const;

export function Timelines({ timelines }: { timelines: readonly Timeline[] }) {
  const scale = Math.max(1, ...timelines.map(({ durationMs }) => durationMs));
  const place = (at: number) => `${(1 + (98 * Math.min(at, scale)) / scale).toFixed(2)}%`;
  return (
    <Section title="When each part of the stream arrived">
      <div class="card stack">
        {timelines.map((timeline) => (
          <div>
            <strong>{printable(timeline.label)}</strong>
            <svg class="track" role="img" aria-label={timelineText(timeline)}>
              <line x1={place(0)} x2={place(timeline.durationMs)} y1="17" y2="17" />
              {timeline.events.map(({ at, kind, label = kind }) => (
                <text class={TICK_TONES[kind]} x={place(at)} y="22">
                  <title>{printable(`${label} at ${durationText(at)}`)}</title>
                  {TICKS[kind]}
                </text>
              ))}
            </svg>
            <p class="soft small">{timelineText(timeline)}</p>
          </div>
        ))}
        <p class="bar soft small">
          <span>0</span>
          <span>
            {Object.entries(TICKS)
              .map(([kind, tick]) => `${tick}\u00a0${kind}`)
              .join("\u2003")}
          </span>
          <span>{durationText(scale).replace(" ", "\u00a0")}</span>
        </p>
      </div>
    </Section>
  );
}

function AreaCell({ counts, anchor }: { counts: Counts | undefined; anchor: string | undefined }) {
  const worst: Standing | undefined = COUNTED.find((v) => v !== "skip" && counts?.[v]);
  if (!counts || !worst) return <td class="soft">not run</td>;
  const badge = <Badge standing={worst} text={`${counts[worst]} ${worst}`} />;
  return (
    <td class={worst === "pass" ? undefined : `filled ${worst}`}>
      {anchor ? <a href={`#${anchor}`}>{badge}</a> : badge}
    </td>
  );
}

/** Servers against areas. A cell shows the worst that is there, and links to it. */
export function FleetGrid({ fleet, listed }: { fleet: Fleet; listed: readonly Result[] }) {
  const judged = fleet.servers.flatMap(({ summary }) =>
    Object.entries(summary.byArea).filter(([, counts]) =>
      COUNTED.some((v) => v !== "skip" && counts[v]),
    ),
  );
  const areas = [...new Set(judged.map(([area]) => area))].sort();
  const anchors = new Map(
    listed
      .map(({ server, check }, index) => [`${server} ${areaOf(check)}`, anchorOf(index)] as const)
      .reverse(),
  );
  return (
    <Section
      title={fleet.shard ? `Servers of shard ${fleet.shard.index} of ${fleet.shard.of}` : "Servers"}
    >
      <Table label="Servers" kind="grid small" head={["Server", "Passed", ...areas.map(printable)]}>
        <tbody>
          {fleet.servers.map((server) => {
            const { name, problem, summary } = server;
            return (
              <tr>
                <th scope="row">
                  <Badge standing={serverStanding(server)} text={name} />
                </th>
                <td>{problem ? "no verdict" : `${summary.score.passed} of ${summary.score.of}`}</td>
                {areas.map((area) => (
                  <AreaCell counts={summary.byArea[area]} anchor={anchors.get(`${name} ${area}`)} />
                ))}
              </tr>
            );
          })}
        </tbody>
      </Table>
    </Section>
  );
}
