import { groupBy } from "../report/words.ts";
import { hasFailed, toolOf, type TimelineEntry } from "./model.ts";

export interface ToolRate {
  tool: string;
  calls: number;
  failed: number;
  /** Milliseconds, by nearest rank, of the calls that ended. */
  median?: number;
  p95?: number;
  slowest?: number;
}

/** Latency and error rate by tool, the most failures first. */
export function toolRates(entries: readonly TimelineEntry[]): ToolRate[] {
  return [...groupBy(entries, toolOf)]
    .flatMap(([tool, calls]) => {
      if (tool === undefined) return [];
      const times = Float64Array.from(calls.flatMap(({ ms }) => ms ?? [])).sort();
      const rank = (share: number) => times[Math.ceil(share * times.length) - 1];
      const failed = calls.filter(hasFailed).length;
      const latency = { median: rank(0.5), p95: rank(0.95), slowest: rank(1) };
      return { tool, calls: calls.length, failed, ...latency };
    })
    .sort((a, b) => b.failed - a.failed || b.calls - a.calls);
}
