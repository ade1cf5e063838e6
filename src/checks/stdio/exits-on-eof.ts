import { PipedWire } from "../../client/wires/piped.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { broken, held, inconclusive, working } from "../../engine/outcome.ts";
import { stdioClauses } from "./clauses.ts";

/** The official TypeScript client waits this long before it sends SIGTERM. */
const EXIT_PATIENCE_MS = 2000;

export const exitsOnEof: Experiment = {
  id: "stdio/exits-on-eof",
  title: "The server exits when its input is closed",
  headline: "The server keeps running after its input is closed",
  party: "server",
  clause: stdioClauses.exitOnEof,
  transports: ["stdio"],
  fix: "On the end of stdin, stop your timers and close your connections, or exit outright.",
  session: "own",
  timed: true,
  async run(context) {
    const { wire, greeting: answer } = await context.open();
    if (!answer || !(wire instanceof PipedWire)) return inconclusive("The server did not start.");
    await working(answer);
    const { link } = wire;
    link.endInput();
    if (answer.exchange.transport === "stdio") answer.exchange.endsInput = true;
    return (await link.until(() => link.over, EXIT_PATIENCE_MS))
      ? held("The server exited when its input was closed.")
      : broken(
          `The server was still running ${EXIT_PATIENCE_MS / 1000} s after its input was closed.`,
          { answer },
        );
  },
};
