/** A stream ends with its response, and a process with its input. */
import type { Experiment } from "../../engine/experiment.ts";
import { broken, held, skipped, working } from "../../engine/outcome.ts";
import { usualControl } from "../../engine/trial.ts";
import { streamClauses } from "./clauses.ts";

const STREAM_PATIENCE_MS = 1000;

export const closedAfterAnswer: Experiment = {
  id: "streams/closed-after-answer",
  title: "A request's stream ends after its response",
  headline: "A request's stream stays open after its response",
  party: "server",
  clause: streamClauses.closedAfterAnswer,
  transports: ["http"],
  fix: "End the HTTP response once the JSON-RPC response is written. Clients that read to the end hang otherwise.",
  single: true,
  async run(context) {
    const answer = await working(usualControl(context));
    if (!answer.call?.isStream) return skipped("The server answers with JSON, not with a stream.");
    if (await answer.until(() => answer.over, STREAM_PATIENCE_MS)) {
      return held("The stream ended after its response.", { answer });
    }
    return broken("A stream was still open a second after its response.", { answer });
  },
};
