import type { Rule } from "../../../engine/rule.ts";
import { stdioClauses } from "../../stdio/clauses.ts";

export const closesInputFirst: Rule = {
  id: "client/closes-input-first",
  title: "A server is stopped by closing its input",
  headline: "The server is stopped without closing its input first",
  party: "client",
  clause: stdioClauses.shutdownByEof,
  transports: ["stdio"],
  // A capture does not show who sent a signal.
  atMost: "advisory",
  fix: "Close the server's standard input, wait for it to exit, and only then send SIGTERM.",
  watch: (tally) => ({
    exit(event) {
      if (event.afterEof) tally.saw(event);
      else if (event.signal === "SIGTERM") {
        tally.saw(event, {
          message: "The server got SIGTERM while its standard input was still open.",
        });
      }
    },
  }),
};
