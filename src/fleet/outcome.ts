/** What a fleet's report holds of each server, and the report that they make together. */
import type { Fleet } from "../results/fleet.ts";
import type { Report } from "../results/report.ts";
import type { Result } from "../results/result.ts";
import type { Problem, Run } from "../results/run.ts";
import { makeReport, summarize } from "../results/summary.ts";
import { byName } from "./roster.ts";

export interface ServerOutcome {
  run: Fleet["servers"][number];
  results: Result[];
}

export function outcomeOf(name: string, report: Run & Pick<Report, "results">): ServerOutcome {
  const { startedAt, durationMs, method, conditions, flags, target, server, offers } = report;
  const { summary, problem, notes, calls } = report;
  return {
    run: {
      name,
      startedAt,
      durationMs,
      method,
      conditions,
      flags,
      target,
      server,
      offers,
      summary,
      problem,
      notes,
      calls,
    },
    results: report.results.map((result) => ({
      ...result,
      server: name,
      // Nobody disputes a pass, and its exchanges would be most of the report.
      evidence: result.verdict === "pass" || result.verdict === "skip" ? {} : result.evidence,
    })),
  };
}

export function unchecked(name: string, problem: Problem): ServerOutcome {
  const run = { startedAt: new Date().toISOString(), durationMs: 0, method: "not checked" };
  return outcomeOf(name, { ...run, summary: summarize([]), problem, notes: [], results: [] });
}

/** Returns a function that makes results share their clauses and sentences, which mostly repeat. */
export function sharing(): (outcome: ServerOutcome) => ServerOutcome {
  const known = new Map<string, Result>();
  return ({ run, results }) => ({
    run,
    results: results.map((result) => {
      if (result.verdict !== "pass" && result.verdict !== "skip") return result;
      const key = JSON.stringify({ ...result, server: undefined });
      if (!known.has(key)) known.set(key, result);
      return { ...(known.get(key) ?? result), server: run.name };
    }),
  });
}

export function fleetReport(
  outcomes: readonly ServerOutcome[],
  run: Omit<Run, "summary">,
  shard?: Fleet["shard"],
): Report {
  const sorted = outcomes.toSorted((a, b) => byName(a.run, b.run));
  return makeReport({
    command: "check",
    ...run,
    fleet: { servers: sorted.map((outcome) => outcome.run), shard },
    results: sorted.flatMap(({ results }) => results),
  });
}
