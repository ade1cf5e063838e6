/** Signs and small phrases. The viewer's browser code uses them too, so nothing here needs Node. */
import type { Verdict } from "../results/result.ts";

/** A verdict, or a fault that the baseline accepts. */
export type Standing = Verdict | "accepted";

/** The worst first. */
export const STANDINGS = [
  "fail",
  "warn",
  "advisory",
  "accepted",
  "inconclusive",
  "skip",
  "pass",
] as const satisfies Standing[];

export const SIGNS: Record<Standing, string> = {
  fail: "✖",
  warn: "▲",
  advisory: "◆",
  accepted: "○",
  inconclusive: "?",
  skip: "–",
  pass: "✔",
};

export function groupBy<T, Key>(items: readonly T[], keyOf: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.get(key)?.push(item) === undefined) groups.set(key, [item]);
  }
  return groups;
}

export { durationText, plural } from "../results/quantities.ts";
