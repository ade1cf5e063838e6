import { inOrder } from "../order.ts";
import { EXIT, type ExitCode } from "../errors.ts";
import { unknownExtensions } from "../spec/extensions.ts";
import { NAME, VERSION } from "../version.ts";
import { brief } from "../wire/json.ts";
import type { Report } from "./report.ts";
import type { Result } from "./result.ts";
import type { Counts, Summary } from "./run.ts";

const none = (): Counts => ({ pass: 0, fail: 0, warn: 0, advisory: 0, skip: 0, inconclusive: 0 });

export function areaOf(check: string): string {
  return check.split("/")[0] ?? check;
}

export function summarize(results: readonly Result[]): Summary {
  const verdicts = none();
  const byLevel = new Map<string, Counts>();
  const byArea = new Map<string, Counts>();
  // A check counts once however many revisions it ran in, or passes would outnumber a failure.
  const scored = new Map<string, Map<string | undefined, boolean>>();
  const under = (map: Map<string, Counts>, key: string): Counts => {
    const counts = map.get(key) ?? none();
    map.set(key, counts);
    return counts;
  };
  for (const { check, verdict, clause, server } of results) {
    verdicts[verdict]++;
    under(byLevel, clause.level)[verdict]++;
    under(byArea, areaOf(check))[verdict]++;
    if (clause.level !== "MAY" && ["pass", "fail", "warn"].includes(verdict)) {
      const servers = scored.get(check) ?? new Map<string | undefined, boolean>();
      scored.set(check, servers.set(server, verdict === "pass" && servers.get(server) !== false));
    }
  }
  const passes = [...scored.values()].flatMap((servers) => [...servers.values()]);
  return {
    verdicts,
    byLevel: Object.fromEntries(byLevel),
    byArea: Object.fromEntries([...byArea].sort(([a], [b]) => inOrder(a, b))),
    score: { passed: passes.filter(Boolean).length, of: passes.length },
  };
}

const MAX_NAMED = 10;

function notesOnExtensions(peers: Pick<Report, "server" | "client">): string[] {
  return (["server", "client"] as const).flatMap((side) =>
    unknownExtensions(peers[side]?.capabilities)
      .slice(0, MAX_NAMED)
      .map(
        (id) =>
          `The ${side} declares the extension ${brief(id)}, which we do not know, so it was not judged.`,
      ),
  );
}

export function makeReport(parts: Omit<Report, "format" | "tool" | "summary">): Report {
  const { command, results, ...rest } = parts;
  const tool = { name: NAME, version: VERSION };
  const notes = [...new Set([...rest.notes, ...notesOnExtensions(rest)])];
  return { format: 1, command, tool, ...rest, notes, summary: summarize(results), results };
}

const RED = { fail: ["fail"], warn: ["fail", "warn"], advisory: ["fail", "warn", "advisory"] };

/** Whether this result alone makes the run exit with 1. */
export function turnsRed({ verdict, accepted }: Result, { gate }: Pick<Report, "gate">): boolean {
  return accepted === undefined && RED[gate?.failOn ?? "fail"].includes(verdict);
}

/** The exit code that a report calls for. */
export function exitCodeOf(report: Report): ExitCode {
  if (report.gate?.stale.length || report.results.some((result) => turnsRed(result, report))) {
    return EXIT.broken;
  }
  const runs = [report, ...(report.fleet?.servers ?? [])];
  return runs.some((run) => run.problem) ? EXIT.noVerdict : EXIT.ok;
}
