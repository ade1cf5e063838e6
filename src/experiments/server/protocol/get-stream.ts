import { httpClauses } from "../../../spec/clauses/protocol/http.ts";
import type { Experiment } from "../../experiment.ts";
import { broken, held, inconclusive, skipped, working } from "../../finding.ts";

const PATIENCE_MS = 1000;

export const headersFlushed: Experiment = {
  id: "streams/headers-flushed",
  title: "The GET stream sends its headers without waiting for an event",
  party: "server",
  clause: httpClauses.getStreamOr405,
  transports: ["http"],
  // No time is laid down.
  atMost: "advisory",
  fix: "Flush the headers when the stream opens, or write a comment line first. Some clients send nothing more until they arrive.",
  session: "own",
  timed: true,
  async run(lab) {
    const session = await lab.open();
    const control = await working(session.request(session.usual));
    const answer = session.dispatch(session.draft("GET", undefined));
    const arrived = () =>
      answer.until(() => answer.status, Math.max(PATIENCE_MS, 5 * control.tookMs));
    if (!(await arrived())) await working(session.request(session.usual));
    if (await arrived()) {
      return answer.call?.isStream
        ? held("The headers came before any long wait.")
        : skipped("The server offers no GET stream.");
    }
    if (answer.over) return inconclusive("The GET ended without an answer.", { answer });
    const message = "A GET had no status after 2 s, while a later request got its answer.";
    return broken(message, { answer });
  },
};
