/** The plainest exchange there is. It is the control for everything else. */
import { gist, aResponse, aResult, type Expectation } from "../../../engine/expectations.ts";
import { jsonrpcClauses } from "../../../spec/clauses/protocol/jsonrpc.ts";
import { lifecycleClauses } from "../../../spec/clauses/protocol/lifecycle.ts";
import { versioningClauses } from "../../../spec/clauses/protocol/versioning.ts";
import { ERROR } from "../../../spec/names.ts";
import { at } from "../../../wire/json.ts";
import type { Experiment } from "../../../engine/experiment.ts";
import { broken, inconclusive } from "../../../engine/finding.ts";
import { compare, usualControl } from "../../../engine/trial.ts";

const GREETING = ["protocolVersion", "capabilities", "serverInfo"].map((member): Expectation => ({
  wants: `one with \`${member}\``,
  holds: ({ response }) => at(response?.value, "result", member) !== undefined,
  jq: `.response.result.${member} != null`,
  mark: () => '"result"',
}));

const handshake: Experiment = {
  id: "lifecycle/handshake",
  title: "The server answers initialize",
  party: "server",
  clause: lifecycleClauses.initializeAnswered,
  fix: "Answer `initialize` with your revision, capabilities and identity.",
  session: "none",
  single: true,
  run({ initializeAnswer, session }) {
    const answer = session.greeting ?? initializeAnswer;
    if (answer && session.ready) {
      const finding = compare({ what: "initialize", expect: GREETING }, answer);
      const message = `The server answered initialize, and agreed on ${session.revision}.`;
      return Promise.resolve(finding.kind === "held" ? { ...finding, message } : finding);
    }
    // A server that has not let us in has broken nothing.
    const got = answer ? gist(answer) : "no chance";
    return Promise.resolve(
      inconclusive(`It worked in 0 of 1 attempts: we got ${got}.`, { answer }),
    );
  },
};

const discover: Experiment = {
  id: "versioning/discover",
  title: "The server answers server/discover",
  party: "server",
  clause: versioningClauses.discover,
  fix: "Implement `server/discover`: list your revisions and capabilities.",
  async run({ session }) {
    const answer = await session.request("server/discover");
    const control = answer.ok ? undefined : await session.request(session.usual);
    if (control && (!control.ok || answer.code !== ERROR.methodNotFound)) {
      return inconclusive(`server/discover got ${gist(answer)}.`, { answer });
    }
    return compare({ what: "server/discover", expect: [aResult] }, answer, control);
  },
};

/** These report on a server that has not let us in, too. */
export const greetings = [handshake];

export const byHand: Experiment = {
  id: "jsonrpc/by-hand",
  title: "The plainest request works every time",
  party: "server",
  clause: jsonrpcClauses.requestsAnswered,
  fix: "Look in the server's log for the requests that failed. Behind a load balancer, check each instance.",
  async run(lab) {
    const answer = await usualControl(lab);
    const what = `A plain ${lab.session.usual}`;
    if (answer.ok) return compare({ what, expect: [aResult] }, answer);
    // The session may have ended, which is the server's right.
    if (answer.status === 404) return inconclusive(`${what} got ${gist(answer)}.`, { answer });
    if (!answer.response) return compare({ what, expect: [aResponse] }, answer);
    const message = `${what}, which had worked before, got ${gist(answer)}.`;
    return broken(message, { answer, assertion: aResult.jq, atMost: "warn" });
  },
};

export const byHandExperiments = [handshake, discover, byHand];
