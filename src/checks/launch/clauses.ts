/** Starting a server's command. */
import { defineClauses } from "../../spec/define.ts";

export const launchClauses = defineClauses("launch", {
  byTheClient: {
    binds: "client",
    at: "ta4f3n 4hi4fd",
    level: "MAY",
    summary:
      "It is the client that starts the process, so the client chooses its variables, its folder and how long to wait.",
  },
});
