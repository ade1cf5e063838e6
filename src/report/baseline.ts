/** Known faults that a run may have without turning red. */
import type { Gate } from "../results/gate.ts";
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import type { BaselineEntry } from "./baseline-file.ts";
import { entryName, groupBy, isFault, plural } from "./outline.ts";

export const FAIL_ON = ["fail", "warn", "advisory"] as const;

export interface GateOptions {
  /** The mildest verdict that makes the run red. */
  failOn?: Gate["failOn"];
  /** The path of a baseline file. */
  baseline?: string;
  /** Adds the run's red results to that file, and removes its stale entries. */
  updateBaseline?: boolean;
}

const UNJUDGED_NAMED = 5;

const names = (entry: BaselineEntry, { server }: Result) =>
  entry.server === undefined || entry.server === server;

/** An entry for a warning does not hide that the same check has begun to fail. */
function accepts(entry: BaselineEntry, result: Result): boolean {
  const rank = (verdict: string) => (FAIL_ON as readonly string[]).indexOf(verdict);
  return names(entry, result) && rank(result.verdict) >= rank(entry.verdict ?? "fail");
}

/** An entry is stale only where its check was seen to pass, and nowhere left in doubt. */
function stateOf(entry: BaselineEntry, results: readonly Result[], report: Report) {
  const own = results.filter((result) => names(entry, result));
  if (own.some(isFault)) return "live";
  const runs = [
    report,
    ...(report.fleet?.servers ?? []).filter(({ name }) => (entry.server ?? name) === name),
  ];
  const partial =
    runs.some((run) => run.problem) || (report.fleet?.shard && entry.server === undefined);
  const verdicts = own.map(({ verdict }) => verdict);
  return !partial && verdicts.includes("pass") && !verdicts.includes("inconclusive")
    ? "stale"
    : "unjudged";
}

function unjudgedNote(entries: readonly BaselineEntry[]): string[] {
  if (entries.length === 0) return [];
  const listed = entries.slice(0, UNJUDGED_NAMED).map(entryName).join(", ");
  const count = plural(entries.length, "entry", "entries");
  return [`${UNJUDGED} ${count}: ${listed}${entries.length > UNJUDGED_NAMED ? ", …" : "."}`];
}

const UNJUDGED = "Of the baseline, this run could not judge";

/** Marks the faults that the entries accept, in place of any earlier baseline's marks. */
export function applyBaseline(
  report: Report,
  entries: readonly BaselineEntry[],
  { failOn = "fail", baseline }: GateOptions = {},
): Report {
  const entriesOf = groupBy(entries, ({ check }) => check);
  const resultsOf = groupBy(report.results, ({ check }) => check);
  const results = report.results.map((result) => {
    const entry = isFault(result)
      ? entriesOf.get(result.check)?.find((e) => accepts(e, result))
      : undefined;
    return entry || result.accepted !== undefined ? { ...result, accepted: entry?.reason } : result;
  });
  const states = groupBy(entries, (entry) =>
    stateOf(entry, resultsOf.get(entry.check) ?? [], report),
  );
  const stale = (states.get("stale") ?? []).map(({ check, server, reason }) => ({
    check,
    server,
    reason,
  }));
  const notes = [
    ...report.notes.filter((note) => !note.startsWith(UNJUDGED)),
    ...unjudgedNote(states.get("unjudged") ?? []),
  ];
  return { ...report, notes, results, gate: { failOn, baseline, stale } };
}

/** The report as the options judge it. Without any, it stays as it is. */
export async function withBaseline(report: Report, options: GateOptions): Promise<Report> {
  const { baseline: path, updateBaseline, failOn = report.gate?.failOn } = options;
  if (path === undefined) {
    return failOn ? { ...report, gate: { stale: [], ...report.gate, failOn } } : report;
  }
  const { BaselineFile } = await import("./baseline-file.ts");
  const apply = ({ entries }: { entries: BaselineEntry[] }) =>
    applyBaseline(report, entries, { failOn, baseline: path });
  const file = new BaselineFile(path, { mayBeNew: updateBaseline });
  return updateBaseline ? apply(file.update(apply(file))) : apply(file);
}
