import { gist } from "../../client/gist.ts";
import { aResult } from "../../engine/expectations.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { alsoRecorded } from "../../engine/obligation.ts";
import { inconclusive } from "../../engine/outcome.ts";
import { compare } from "../../engine/trial.ts";
import { ERROR } from "../../spec/names.ts";
import { servedOrMissing } from "../common/errors.ts";
import { versioningClauses } from "./clauses.ts";

const experiment: Experiment = {
  id: "versioning/discover",
  title: "The server answers server/discover",
  headline: "server/discover gets no usable answer",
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

export const discover = alsoRecorded(experiment, {
  arises: (asked) =>
    asked.request.method === "server/discover" && servedOrMissing(asked) && "server/discover",
  expect: () => [aResult],
});
