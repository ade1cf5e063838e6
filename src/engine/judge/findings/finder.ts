import type { TranscriptEvent } from "../../../capture/events.ts";
import type { Finding } from "../../../results/findings.ts";
import type { ObservedCall } from "./calls.ts";

/** Looks for one kind of pattern, as a fold like a rule's. */
export interface Finder {
  call?(call: ObservedCall): void;
  event?(event: TranscriptEvent): void;
  findings(): Finding[];
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

export function span(ms: number): string {
  return ms < 1000 ? `${Math.round(ms)} ms` : `${Number((ms / 1000).toFixed(1))} s`;
}

export function add<Key>(counts: Map<Key, number>, key: Key): void {
  counts.set(key, (counts.get(key) ?? 0) + 1);
}

/** The keys with their counts, commonest first, as "HTTP 404 ×3, no answer ×1". */
export function commonest(counts: ReadonlyMap<string, number>, limit = 3): string {
  if (counts.size === 1) return [...counts.keys()].join();
  const sorted = [...counts].sort(([, a], [, b]) => b - a).slice(0, limit);
  return sorted.map(([key, count]) => `${key} ×${count}`).join(", ");
}
