/** The parts that only some reports have. */
import type { Finding } from "../../results/findings.ts";
import type { Observation } from "../../results/observations.ts";
import type { Settlement } from "../../results/settlement.ts";
import type { Timeline } from "../../results/timeline.ts";
import {
  declaredText,
  findingFacts,
  measuresText,
  TICKS,
  timelineText,
  triedText,
} from "../details.ts";
import { durationText, groupBy } from "../outline.ts";
import { printable } from "../../printable.ts";
import { Badge, Copyable, Facts, Section, Table } from "./document.tsx";
import { Prose } from "./prose.tsx";
import { Clause } from "./results.tsx";

export function Ruling({ settlement }: { settlement: Settlement }) {
  const { ruling, differences, firstFix, liveRunWouldAdd, ledgerEntry } = settlement;
  return (
    <Section title="Ruling">
      <div class="card stack">
        <p>
          <Prose text={ruling} />
        </p>
        {differences.map(({ description, party, clause }) => (
          <div class="pair">
            <div>
              <h3>The difference{party && ` · convicts the ${party}`}</h3>
              <Prose text={description} />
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
      {findings.map((finding) => (
        <div class="card stack tight">
          <p>
            <Prose text={finding.message} />
          </p>
          <Facts facts={findingFacts(finding)} />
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

/** Events that came together cover each other, so they get their count. */
function burstsIn({ events }: Timeline, scale: number) {
  const messages = events.filter(({ kind }) => kind === "event" || kind === "result");
  return [...groupBy(messages, ({ at }) => Math.round((50 * at) / scale)).values()].flatMap(
    (burst) => burst.slice(1, 2).map(({ at }) => ({ at, count: burst.length })),
  );
}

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
              {burstsIn(timeline, scale).map(({ at, count }) => (
                <text class="burst warn" x={place(at)} y="7">
                  ×{count}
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
