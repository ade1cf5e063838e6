import type { Exchange } from "../../../capture/exchange.ts";
import { Examples } from "./examples.ts";
import { span, type Finder } from "./finder.ts";

const MAX_CUTS = 1000;
const SHORTEST_MS = 500;

/** The largest group of durations that lie within a tenth of each other. */
function cluster(durations: number[]): number[] {
  const near = (ms: number) => durations.filter((other) => other >= ms && other <= ms * 1.1);
  return (
    durations
      .filter((ms) => ms >= SHORTEST_MS)
      .map(near)
      .sort((a, b) => b.length - a.length)[0] ?? []
  );
}

/** Streams that are cut after the same time, which is a timer's work. */
export function cutStreams(): Finder {
  const cuts: { age: number; quiet: number; exchange: Exchange }[] = [];
  return {
    event(event) {
      if (event.type !== "end" || cuts.length >= MAX_CUTS) return;
      const { exchange, at, quietMs } = event;
      if (exchange.ending !== "server-closed" && exchange.response?.status !== 504) return;
      cuts.push({ age: at - exchange.at, quiet: quietMs, exchange });
    },
    findings() {
      const quiet = cluster(cuts.map((cut) => cut.quiet));
      const aged = cluster(cuts.map((cut) => cut.age));
      const idle = quiet.length >= aged.length;
      const alike = idle ? quiet : aged;
      if (alike.length < 2 || alike.length * 2 < cuts.length) return [];
      return [
        {
          kind: "fingerprint",
          id: idle ? "cut-when-idle" : "cut-at-fixed-age",
          message: `${alike.length} of ${cuts.length} broken answers were cut ${idle ? "after" : "at"} about ${span(Math.min(...alike))} of ${idle ? "silence" : "age"}.`,
          pointsAt: idle
            ? "an idle timeout in a proxy or load balancer, which a comment line on the stream would prevent"
            : "a limit on the length of a request, in a gateway or a serverless platform",
          rulesOut: "a crash or a bad message, which would not keep time",
          ...new Examples(
            cuts.filter((cut) => alike.includes(idle ? cut.quiet : cut.age)),
          ).summary(),
        },
      ];
    },
  };
}
