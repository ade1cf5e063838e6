import { gist } from "../../client/gist.ts";
import type { Expectation } from "../../engine/expectations.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { inconclusive } from "../../engine/outcome.ts";
import { compare } from "../../engine/trial.ts";
import { at } from "../../wire/json.ts";
import { lifecycleClauses } from "./clauses.ts";

const GREETING = ["protocolVersion", "capabilities", "serverInfo"].map((member): Expectation => ({
  wants: `one with \`${member}\``,
  holds: ({ response }) => at(response?.value, "result", member) !== undefined,
  jq: `.response.result.${member} != null`,
  mark: () => '"result"',
}));

export const handshake: Experiment = {
  id: "lifecycle/handshake",
  title: "The server answers initialize",
  headline: "initialize gets no usable answer",
  party: "server",
  clause: lifecycleClauses.initializeAnswered,
  fix: "Answer `initialize` with your revision, capabilities and identity.",
  session: "none",
  single: true,
  evenIfRefused: true,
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
