/** Joins what several connections, scenarios or starts of the probe found. */
import { oneResultPerCause } from "../../judge/causes.ts";
import type { Report } from "../../../results/report.ts";
import type { Result, Verdict } from "../../../results/result.ts";
import type { Peer } from "../../../results/run.ts";
import { makeReport } from "../../../results/summary.ts";
import type { ProbeEntry } from "../observation.ts";
import type { ProbeCatalogue } from "../client-experiment.ts";

/** The entries of one stretch of time, in milliseconds since the epoch. */
export interface TimedEntries {
  from: number;
  to: number;
  entries: ProbeEntry[];
}

const WEIGHT: Record<Verdict, number> = {
  skip: 0,
  inconclusive: 1,
  pass: 2,
  advisory: 3,
  warn: 4,
  fail: 5,
};
const decisive = ({ verdict }: Result) => WEIGHT[verdict] >= WEIGHT.pass;
const experimentOf = ({ clientExperiments }: ProbeCatalogue, check: string | undefined) =>
  clientExperiments.find(({ id }) => id === check);

type Dated = ProbeEntry & Omit<TimedEntries, "entries">;

/** One entry for each experiment, and one for each rule and revision. */
export function mergeParts(
  catalogue: ProbeCatalogue,
  parts: readonly TimedEntries[],
): ProbeEntry[] {
  const groups = new Map<string, Dated[]>();
  for (const { entries, ...time } of parts) {
    for (const entry of entries) {
      const { check, revision } = entry.result;
      const key = experimentOf(catalogue, check) ? check : `${check} ${revision}`;
      groups.set(key, [...(groups.get(key) ?? []), { ...entry, ...time }]);
    }
  }
  return [...groups.values()].flatMap((group) => mergeGroup(catalogue, group));
}

function mergeGroup(catalogue: ProbeCatalogue, group: Dated[]): ProbeEntry[] {
  const ability = experimentOf(catalogue, group[0]?.result.check)?.ability;
  // Hosts open throwaway connections, so among those of one time a single showing proves an
  // ability. A later measurement replaces an earlier one, since the client may have changed.
  const current = ability
    ? group.filter(({ to }) => !group.some((later) => later.from > to && decisive(later.result)))
    : group;
  const weight = ({ result, observation }: Dated) =>
    (ability && result.verdict === "pass" ? 9 : WEIGHT[result.verdict]) +
    (observation?.measures || observation?.declared ? 0.5 : 0);
  const [best] = current.toSorted((a, b) => weight(b) - weight(a) || b.from - a.from);
  if (!best) return [];
  const { result, observation } = best;
  const counted = current
    .map((entry) => entry.result)
    .filter((other) => other.verdict === result.verdict || (!ability && decisive(other)));
  const sum = (of: "made" | "failed") => counted.reduce((n, { attempts }) => n + attempts[of], 0);
  return [
    { result: { ...result, attempts: { made: sum("made"), failed: sum("failed") } }, observation },
  ];
}

/** The client that showed the most, with every revision that any of them spoke. */
export function mergeClients(seen: { client: Peer; shown: number }[]): {
  client?: Peer;
  notes: string[];
} {
  const client = seen.toSorted((a, b) => a.shown - b.shown).at(-1)?.client;
  if (!client) return { notes: [] };
  const own = seen.filter((other) => other.client.name === client.name);
  const revisions = [...new Set(own.flatMap((other) => other.client.revisions))].sort();
  const names = new Set(
    seen.map(({ client: c }) => `${c.name ?? "unnamed"} ${c.version ?? ""}`.trim()),
  );
  const notes =
    names.size > 1 ? [`Several clients share this report: ${[...names].join(", ")}.`] : [];
  return { client: { ...client, revisions }, notes };
}

export function shownBy(catalogue: ProbeCatalogue, entries: readonly ProbeEntry[]): number {
  return entries.filter(({ result }) => experimentOf(catalogue, result.check) && decisive(result))
    .length;
}

function entriesOf({ results, observations = [] }: Report): ProbeEntry[] {
  return results.map((result) => ({
    result,
    observation: observations.find(({ check }) => check === result.check),
  }));
}

const OBSERVED = { pass: "yes", skip: "not tested", inconclusive: "inconclusive" } as const;

function untested(catalogue: ProbeCatalogue, results: Result[]): string[] {
  return results.flatMap((result) => {
    const subject = experimentOf(catalogue, result.check)?.subject;
    return subject && !decisive(result) ? [`${subject} was not tested. ${result.message}`] : [];
  });
}

/** The report of several starts of the probe, oldest first. */
export function mergeRuns(catalogue: ProbeCatalogue, runs: readonly [Report, ...Report[]]): Report {
  const parts = runs.map((run) => {
    const from = Date.parse(run.startedAt);
    return { from, to: from + run.durationMs, entries: entriesOf(run) };
  });
  const entries = mergeParts(catalogue, parts);
  const results = oneResultPerCause(
    entries.map(({ result }) => result),
    [...catalogue.rules, ...catalogue.clientExperiments],
  );
  const observations = catalogue.clientExperiments.flatMap(
    ({ id }) => entries.find(({ result }) => result.check === id)?.observation ?? [],
  );
  for (const { id: check, observes: feature } of catalogue.rules) {
    if (feature === undefined) continue;
    const verdict = results.find((result) => result.check === check)?.verdict ?? "skip";
    observations.push({ check, feature, observed: OBSERVED[verdict as "pass"] ?? "no" });
  }
  const clients = runs.flatMap(({ client }, at) =>
    client ? [{ client, shown: shownBy(catalogue, parts[at]?.entries ?? []) }] : [],
  );
  const { client, notes } = mergeClients(clients);
  const all = (pick: (run: Report) => string[] | undefined) => [
    ...new Set(runs.flatMap((run) => pick(run) ?? [])),
  ];
  const conditions = all((run) => run.conditions);
  const began = Math.min(...parts.map(({ from }) => from));
  return makeReport({
    command: "probe",
    startedAt: new Date(began).toISOString(),
    durationMs: Math.max(...parts.map(({ to }) => to)) - began,
    method: all((run) => [run.method]).join("; "),
    conditions: conditions.length > 0 ? conditions : undefined,
    client,
    problem: runs.every((run) => run.problem) ? runs.at(-1)?.problem : undefined,
    notes: [
      ...(runs.length > 1 ? [`This report joins ${runs.length} starts of the probe.`] : []),
      ...notes,
      ...all((run) => run.notes),
      ...untested(catalogue, results),
    ],
    results,
    observations,
  });
}
