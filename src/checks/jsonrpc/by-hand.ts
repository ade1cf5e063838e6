/** The plainest exchange there is. It is the control for everything else. */
import { gist } from "../../client/gist.ts";
import { aResponse, aResult } from "../../engine/expectations.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { broken, inconclusive } from "../../engine/outcome.ts";
import { compare, usualControl } from "../../engine/trial.ts";
import { jsonrpcClauses } from "./clauses.ts";

export const byHand: Experiment = {
  id: "jsonrpc/by-hand",
  title: "The plainest request works every time",
  headline: "The plainest request does not always work",
  party: "server",
  clause: jsonrpcClauses.requestsAnswered,
  fix: "Look in the server's log for the requests that failed. Behind a load balancer, check each instance.",
  measures: "flakiness",
  async run(context) {
    const answer = await usualControl(context);
    const what = `A plain ${context.session.usual}`;
    if (answer.ok) return compare({ what, expect: [aResult] }, answer);
    // The session may have ended, which is the server's right.
    if (answer.status === 404) return inconclusive(`${what} got ${gist(answer)}.`, { answer });
    if (!answer.response) return compare({ what, expect: [aResponse] }, answer);
    const message = `${what}, which had worked before, got ${gist(answer)}.`;
    return broken(message, { answer, assertion: aResult.jq, atMost: "warn" });
  },
};
