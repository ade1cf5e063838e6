import { span } from "../../../engine/judge/findings/finder.ts";
import type { Turn } from "../../read/turns.ts";
import { labelOf, waitedMs, type FailureKind } from "../dispute.ts";
import { unresolvedIn } from "../got-past.ts";

function endOfWait({ cancelled, gaveUpAt, ending }: Turn): string {
  if (cancelled) return "the client cancels it";
  return gaveUpAt !== undefined || ending === "client-closed"
    ? "the client gives up"
    : "the file ends";
}

/** The client waited for an answer, or for a stream's headers or events, and none came in time. */
export const wait: FailureKind = {
  name: "wait",
  find: (file) =>
    unresolvedIn(file)
      .filter(({ symptom }) => symptom.kind === "silence")
      .map((failure) => {
        const { turn } = failure;
        const waited = span(waitedMs(turn, file));
        const summary = `In the file, ${labelOf(turn)} has no answer after ${waited}, when ${endOfWait(turn)}.`;
        return { ...failure, summary };
      }),
};
