/** Whom the reports are about. Reports of one program, tested the same way, share a column. */
import type { Observation } from "../../results/observations.ts";
import type { Report } from "../../results/report.ts";
import type { Result } from "../../results/result.ts";
import type { Peer, Run } from "../../results/run.ts";
import { dayOf, groupBy, peerName, targetText } from "../outline.ts";
import type { Role, Subject } from "./format.ts";

/** What one run says about one program. */
export interface ProgramRun {
  role: Role;
  name: string;
  peer: Peer | undefined;
  run: Run;
  /** By check. */
  results: Map<string, Result[]>;
  observations: readonly Observation[];
}

export interface Column {
  subject: Subject;
  sightings: ProgramRun[];
}

function sightingsIn(report: Report): ProgramRun[] {
  const sighting = (role: Role, run: Run, results: Result[], name?: string): ProgramRun => ({
    role,
    name: name ?? (peerName(run[role]) || (targetText(run.target) ?? `an unnamed ${role}`)),
    peer: run[role],
    run,
    results: groupBy(results, ({ check }) => check),
    observations: role === "client" ? (report.observations ?? []) : [],
  });
  if (report.fleet) {
    const byServer = groupBy(report.results, ({ server }) => server);
    return report.fleet.servers.map((run) =>
      sighting("server", run, byServer.get(run.name) ?? [], run.name),
    );
  }
  const byRole = groupBy(report.results, ({ party }): Role =>
    party === "client" ? "client" : "server",
  );
  const roles = new Set(byRole.keys());
  if (roles.size === 0) roles.add(report.command === "probe" ? "client" : "server");
  return [...roles].map((role) => sighting(role, report, byRole.get(role) ?? []));
}

/** Two servers can bear one name, so the target tells them apart. A port or a file does not. */
function identityOf({ role, name, peer, run }: ProgramRun): string {
  const target = role === "server" && run.target?.kind !== "file" && targetText(run.target);
  const place = target && target.replace(/(\/\/(?:localhost|127\.0\.0\.1)):\d+/, "$1");
  return JSON.stringify([
    role,
    name,
    place,
    peer?.transport,
    peer?.revisions.toSorted(),
    run.method,
    run.conditions,
  ]);
}

function keyOf(index: number): string {
  const letter = String.fromCharCode(65 + (index % 26));
  return index < 26 ? letter : keyOf(Math.floor(index / 26) - 1) + letter;
}

/** Clients first, and those that share an SDK side by side. */
export function columnsOf(reports: readonly Report[]): Column[] {
  const same = [...groupBy(reports.flatMap(sightingsIn), identityOf).values()];
  const sdkOf = (sightings: ProgramRun[]) => sightings.find(({ peer }) => peer?.sdk)?.peer?.sdk;
  const ordered = (["client", "server"] as const).flatMap((role) => {
    const own = same.filter(([first]) => first?.role === role);
    return [...groupBy(own, (sightings) => sdkOf(sightings) ?? sightings).values()].flat();
  });
  return ordered.flatMap((sightings, index) => {
    const [first] = sightings;
    if (!first) return [];
    const subject: Subject = {
      key: keyOf(index),
      role: first.role,
      name: first.name,
      transport: first.peer?.transport,
      revisions: first.peer?.revisions ?? [],
      sdk: sdkOf(sightings),
      method: first.run.method,
      conditions: first.run.conditions ?? [],
      dates: [...new Set(sightings.map(({ run }) => dayOf(run)))].sort(),
      reports: sightings.length,
      problem: sightings.find(({ run }) => run.problem)?.run.problem?.cause,
    };
    return { subject, sightings };
  });
}
