/** Joins the reports of a fleet's shards. */
import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { WitnessError } from "../errors.ts";
import type { Report } from "../results/report.ts";
import type { Problem } from "../results/run.ts";
import { groupBy } from "../report/outline.ts";
import { readReport } from "../report/stored.ts";
import { fleetReport, sharing, type ServerOutcome } from "./outcome.ts";

interface Part {
  path: string;
  report: Omit<Report, "results">;
  outcomes: ServerOutcome[];
}

/**
 * `paths` are JSON reports of `check --config`, or folders that hold them. A missing shard is the
 * merged report's `problem`, so the report is still written and the run is still not green.
 */
export async function mergeReports(paths: readonly string[]): Promise<Report> {
  const share = sharing();
  const parts: Part[] = [];
  for (const path of filesIn(paths)) {
    const { results, ...report } = await readReport(path);
    if (!report.fleet) {
      throw new WitnessError(
        `${path} is not the report of a fleet.`,
        "Give the JSON reports of check --config FILE --shard I/N. To compare others, use matrix.",
      );
    }
    // A shard's baseline saw only that shard. The merged report gets its own.
    const byServer = groupBy(
      results.map((result) => ({ ...result, accepted: undefined })),
      ({ server }) => server ?? "",
    );
    const outcomes = report.fleet.servers.map((run) =>
      share({ run, results: byServer.get(run.name) ?? [] }),
    );
    parts.push({ path, report, outcomes });
  }
  const [first] = parts;
  if (!first) {
    throw new WitnessError(
      `There is no .json report in ${paths.join(" or ")}.`,
      "Have each shard write one with --output FILE.json.",
    );
  }
  assertOneFleet(first, parts);
  const reports = parts.map(({ report }) => report);
  const starts = reports.map(({ startedAt }) => Date.parse(startedAt) || 0);
  const ends = reports.map(({ durationMs }, index) => (starts[index] ?? 0) + durationMs);
  return fleetReport(
    parts.flatMap(({ outcomes }) => outcomes),
    {
      startedAt: new Date(Math.min(...starts)).toISOString(),
      durationMs: Math.max(...ends) - Math.min(...starts),
      method: [...new Set(reports.map(({ method }) => method))].join("; "),
      target: first.report.target,
      problem: missingShards(parts) ?? reports.find(({ problem }) => problem)?.problem,
      notes: [...new Set(reports.flatMap(({ notes }) => notes))],
    },
  );
}

function filesIn(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
    return readdirSync(path, { recursive: true, encoding: "utf8" })
      .filter((name) => /(?<!\.sarif)\.json$/i.test(name))
      .sort()
      .map((name) => join(path, name));
  });
}

const shardOf = ({ report }: Part) => report.fleet?.shard;

function assertOneFleet(first: Part, parts: readonly Part[]): void {
  const holders = new Map<string, string>();
  for (const part of parts) {
    const [shard, expected] = [shardOf(part), shardOf(first)];
    if (shard?.of !== expected?.of || shard?.roster !== expected?.roster) {
      throw new WitnessError(
        `${first.path} and ${part.path} are not shards of one run.`,
        "Give every shard the same config, the same --server and the same N in --shard I/N.",
      );
    }
    const names = part.outcomes.map(({ run }) => `the server "${run.name}"`);
    for (const held of shard ? [`shard ${shard.index} of ${shard.of}`, ...names] : names) {
      const other = holders.get(held);
      if (other)
        throw new WitnessError(`${other} and ${part.path} both hold ${held}.`, "Leave one out.");
      holders.set(held, part.path);
    }
  }
}

function missingShards(parts: readonly Part[]): Problem | undefined {
  const present = new Set(parts.map((part) => shardOf(part)?.index));
  const of = parts.map(shardOf)[0]?.of ?? 0;
  if (present.size >= of) return undefined;
  const missing: number[] = [];
  for (let index = 1; index <= of && missing.length < 20; index++) {
    if (!present.has(index)) missing.push(index);
  }
  const more = of - present.size - missing.length;
  const which = missing.join(", ") + (more > 0 ? ` and ${more} more` : "");
  return {
    cause: `${missing.length > 1 ? `Shards ${which} of ${of} are` : `Shard ${which} of ${of} is`} missing, so some servers have no verdict.`,
    next: `Run check with --shard ${missing[0]}/${of}, and merge again.`,
  };
}
