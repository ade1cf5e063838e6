/** Wording for the parts that only some reports have. None of it is escaped yet. */
import type { Finding } from "../results/findings.ts";
import type { Fleet } from "../results/fleet.ts";
import type { Observation } from "../results/observations.ts";
import type { Report } from "../results/report.ts";
import type { Result, Verdict } from "../results/result.ts";
import type { Counts, Run, Summary } from "../results/run.ts";
import type { Settlement } from "../results/settlement.ts";
import type { Timeline } from "../results/timeline.ts";
import {
  attemptsText,
  distinctChecks,
  durationText,
  entryName,
  groupBy,
  plural,
} from "./outline.ts";

export const TICKS = { headers: "┃", event: "●", "keep-alive": "·", result: "■", cut: "✖" };

export function declaredText({ declared }: Observation): string {
  return declared === undefined ? "n/a" : declared ? "yes" : "no";
}

export function measuresText({ measures = {} }: Observation): string {
  return Object.entries(measures)
    .map(([name, value]) => `${name.replace(/[a-z](?=[A-Z])/g, "$& ").toLowerCase()} ${value}`)
    .join(", ");
}

const TIMES_LISTED = 8;

export function timelineText({ events }: Timeline): string {
  const times = (kind: string) => events.filter((event) => event.kind === kind).map(({ at }) => at);
  const once = (kind: string) => times(kind).map((at) => `${kind} at ${durationText(at)}`);
  const arrivals = times("event");
  const listed = arrivals.slice(0, TIMES_LISTED).map(Math.round).join(", ");
  const more = arrivals.length > TIMES_LISTED ? ", …" : "";
  const parts = [
    ...once("headers"),
    arrivals.length > 0 && `${plural(arrivals.length, "event")} at ${listed}${more} ms`,
    times("keep-alive").length > 0 && plural(times("keep-alive").length, "keep-alive"),
    ...once("result"),
    ...once("cut"),
  ];
  return parts.filter(Boolean).join("; ") || "nothing arrived";
}

/** One server of a fleet, at a glance. */
export function serverStanding({ summary: { verdicts }, problem }: Run): Verdict {
  if (verdicts.fail > 0) return "fail";
  if (problem) return "inconclusive";
  return verdicts.warn > 0 ? "warn" : verdicts.pass > 0 ? "pass" : "inconclusive";
}

export function triedText({ attempts, replays }: Settlement): string {
  const parts = [attempts && attemptsText({ attempts }), replays && plural(replays, "replay")];
  return parts.filter(Boolean).join(", ");
}

export const COUNTED = ["fail", "warn", "advisory", "inconclusive", "skip", "pass"] as const;

/** The counts by level and by area, each in the order of `COUNTED`. */
export function countRows({ byLevel, byArea }: Summary) {
  const rows = (groups: Record<string, Counts>, names = Object.keys(groups)) =>
    names.flatMap((name): [string, number[]][] => {
      const counts = groups[name];
      return counts ? [[name, COUNTED.map((verdict) => counts[verdict])]] : [];
    });
  const idle = ([, counts]: [string, number[]]) =>
    counts.every((count, column) => count === 0 || COUNTED[column] === "skip");
  const areas = rows(byArea);
  return {
    levels: rows(byLevel, ["MUST", "SHOULD", "MAY"]),
    areas: areas.filter((row) => !idle(row)),
    /** The areas in which every check was skipped. */
    untested: areas.filter(idle).map(([name]) => name),
  };
}

/** What was skipped, a sentence for each way to have it run. */
export function skippedOf({ results, summary }: Report): { text: string; checks: string[] }[] {
  const skipped = results.filter(({ verdict }) => verdict === "skip");
  const judged = new Set(results.filter(({ verdict }) => verdict !== "skip").map(entryName));
  const groups = groupBy(skipped, ({ unlock }) => unlock);
  const unlockable = [...groups].flatMap(([flag, group]) => {
    if (flag === undefined) return [];
    const checks = distinctChecks(group);
    const how = flag.startsWith("-") ? `add ${flag}` : flag;
    return { text: `To run ${plural(checks.length, "more check")}, ${how}.`, checks };
  });
  const idle = distinctChecks(
    (groups.get(undefined) ?? []).filter((result) => !judged.has(entryName(result))),
  );
  const { untested } = countRows(summary);
  const rest = [
    idle.length > 0 && `${plural(idle.length, "check")} did not apply, or saw nothing to judge.`,
    untested.length > 0 && `Nothing was judged in: ${untested.join(", ")}.`,
  ].filter(Boolean);
  return rest.length > 0 ? [...unlockable, { text: rest.join(" "), checks: [] }] : unlockable;
}

export function fleetTitle({ shard }: Fleet): string {
  return shard ? `Servers of shard ${shard.index} of ${shard.of}` : "Servers";
}

export function serversWorstFirst({ servers }: Fleet): Fleet["servers"] {
  const rank = (server: Run) =>
    ["fail", "inconclusive", "warn", "pass"].indexOf(serverStanding(server));
  return servers.toSorted((a, b) => rank(a) - rank(b));
}

const NUMBERS_LISTED = 8;

/** Such as "exchanges 3, 7, 12". These are the numbers that `view` and `settle` take. */
export function exchangesText({ exchanges = [] }: { exchanges?: number[] }): string {
  if (exchanges.length === 0) return "";
  const more = exchanges.length > NUMBERS_LISTED ? " and more" : "";
  return `exchange${exchanges.length > 1 ? "s" : ""} ${exchanges.slice(0, NUMBERS_LISTED).join(", ")}${more}`;
}

export function errorsText({ errors = [] }: Finding): string[] {
  return errors.map(
    (error) => `“${error.text}” (${exchangesText(error) || plural(error.count, "time")})`,
  );
}

/** A finding's details, each with its label. */
export function findingFacts(finding: Finding): [label: string, text: string][] {
  const facts: [string, string | undefined][] = [
    ["Seen in", exchangesText(finding)],
    ...errorsText(finding).map((text): [string, string] => ["Error", text]),
    ["Points at", finding.pointsAt],
    ["Rules out", finding.rulesOut],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}

type Sdk = NonNullable<Result["sdk"]>;

const sdkName = (sdk: Sdk) => `${sdk.package} ${sdk.version}`;

/** Faults by the heading of the SDK that they come with. The author's own are first, under "". */
export function bySdk<T>(
  faults: readonly T[],
  sdkOf: (fault: T) => Sdk | undefined,
): [heading: string, faults: T[]][] {
  const groups = groupBy(faults, (fault) => {
    const sdk = sdkOf(fault);
    return sdk ? `From the SDK (a bare server on ${sdkName(sdk)} has them too)` : "";
  });
  return [...groups].sort(([a], [b]) => a.localeCompare(b));
}

export const ENTRY_LABEL = "Mended config entry";

export function sdkText(sdk: Sdk): string {
  return `A bare server on ${sdkName(sdk)} does this too. ${sdk.setting ?? "We know of no setting that mends it."}`;
}
