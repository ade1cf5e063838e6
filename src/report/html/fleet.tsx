/** Servers against areas, the worst first both ways. A cell shows its worst verdict, and links to it. */
import type { Fleet } from "../../results/fleet.ts";
import type { Result } from "../../results/result.ts";
import type { Counts } from "../../results/run.ts";
import { areaOf } from "../../results/summary.ts";
import { COUNTED, fleetTitle, serversWorstFirst, serverStanding } from "../details.ts";
import { SIGNS } from "../outline.ts";
import { printable } from "../../printable.ts";
import { Badge, Section, Table } from "./document.tsx";
import { anchorOf } from "./results.tsx";

const JUDGED = COUNTED.filter((verdict) => verdict !== "skip");

const worstIn = (counts: Counts | undefined) => JUDGED.find((verdict) => counts?.[verdict]);

function areasOf({ servers }: Fleet): string[] {
  const cells = servers.flatMap(({ summary }) => Object.entries(summary.byArea));
  const having = (verdict: string) =>
    cells.flatMap(([area, counts]) => (worstIn(counts) === verdict ? area : [])).sort();
  return [...new Set(JUDGED.flatMap(having))];
}

function AreaCell({ counts, anchor }: { counts: Counts | undefined; anchor: string | undefined }) {
  const worst = worstIn(counts);
  if (!counts || !worst) {
    return (
      <td class="soft">
        {SIGNS.skip}
        <span class="unseen">not judged</span>
      </td>
    );
  }
  const count = (
    <span class={`toned ${worst}`}>
      {SIGNS[worst]}
      {counts[worst]}
      <span class="unseen"> {worst}</span>
    </span>
  );
  return (
    <td class={worst === "pass" ? undefined : `filled ${worst}`}>
      {anchor ? <a href={`#${anchor}`}>{count}</a> : count}
    </td>
  );
}

export function FleetGrid({ fleet, listed }: { fleet: Fleet; listed: readonly Result[] }) {
  const areas = areasOf(fleet);
  const anchors = new Map(
    listed
      .map(({ server, check }, index) => [`${server} ${areaOf(check)}`, anchorOf(index)] as const)
      .reverse(),
  );
  const head = [
    "Server",
    "Passed",
    ...areas.map((area) => <span class="upright">{printable(area)}</span>),
  ];
  return (
    <Section title={fleetTitle(fleet)}>
      <Table label="Servers" kind="grid small" head={head}>
        <tbody>
          {serversWorstFirst(fleet).map((server) => {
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
      <p class="soft small">
        Each cell counts the worst verdict in its area:{" "}
        {JUDGED.map((verdict) => `${SIGNS[verdict]}\u00a0${verdict}, `)}
        {SIGNS.skip} not judged.
      </p>
    </Section>
  );
}
