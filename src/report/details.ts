/** Wording for the parts that only some reports have. None of it is escaped yet. */
import type { Observation } from "../judge/format/observations.ts";
import type { Verdict } from "../judge/format/result.ts";
import type { Counts, Run, Summary } from "../judge/format/run.ts";
import type { Settlement } from "../judge/format/settlement.ts";
import type { Timeline } from "../judge/format/timeline.ts";
import { attemptsText, durationText, plural } from "./outline.ts";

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
  if (problem || verdicts.pass === 0) return "inconclusive";
  return verdicts.warn > 0 ? "warn" : "pass";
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
  return { levels: rows(byLevel, ["MUST", "SHOULD", "MAY"]), areas: rows(byArea) };
}
