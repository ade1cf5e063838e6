/** A stream ends with its response, and a process with its input. */
import { PipedWire } from "../../../client/wires/piped.ts";
import { stdioClauses } from "../../../spec/clauses/protocol/stdio.ts";
import { streamClauses } from "../../../spec/clauses/protocol/streams.ts";
import type { Experiment } from "../../../engine/experiment.ts";
import { broken, held, inconclusive, skipped, working } from "../../../engine/finding.ts";
import { usualControl } from "../../../engine/trial.ts";

const STREAM_PATIENCE_MS = 1000;
/** The official TypeScript client waits this long before it sends SIGTERM. */
const EXIT_PATIENCE_MS = 2000;

export const closedAfterAnswer: Experiment = {
  id: "streams/closed-after-answer",
  title: "A request's stream ends after its response",
  party: "server",
  clause: streamClauses.closedAfterAnswer,
  transports: ["http"],
  fix: "End the HTTP response once the JSON-RPC response is written. Clients that read to the end hang otherwise.",
  single: true,
  async run(lab) {
    const answer = await working(usualControl(lab));
    if (!answer.call?.isStream) return skipped("The server answers with JSON, not with a stream.");
    if (await answer.until(() => answer.over, STREAM_PATIENCE_MS)) {
      return held("The stream ended after its response.", { answer });
    }
    return broken("A stream was still open a second after its response.", { answer });
  },
};

export const exitsOnEof: Experiment = {
  id: "stdio/exits-on-eof",
  title: "The server exits when its input is closed",
  party: "server",
  clause: stdioClauses.exitOnEof,
  transports: ["stdio"],
  fix: "On the end of stdin, stop your timers and close your connections, or exit outright.",
  session: "own",
  timed: true,
  async run(lab) {
    const { wire, greeting: answer } = await lab.open();
    if (!answer || !(wire instanceof PipedWire)) return inconclusive("The server did not start.");
    await working(answer);
    const { link } = wire;
    link.endInput();
    return (await link.until(() => link.over, EXIT_PATIENCE_MS))
      ? held("The server exited when its input was closed.")
      : broken(
          `The server was still running ${EXIT_PATIENCE_MS / 1000} s after its input was closed.`,
          { answer },
        );
  },
};
