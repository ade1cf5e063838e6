import { gist } from "../../client/gist.ts";
import { aResult } from "../../engine/expectations.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { broken, held, inconclusive } from "../../engine/outcome.ts";
import { unlessLegacyToo } from "../http/modern-only.ts";
import { versioningClauses } from "./clauses.ts";

export const namesVersions: Experiment = {
  id: "versioning/initialize-names-versions",
  title: "A refused initialize names the versions",
  headline: "A refused initialize does not name the supported versions",
  party: "server",
  clause: versioningClauses.initializeNamesVersions,
  fix: "Name your versions in the error for `initialize`: it is all that a legacy client can show.",
  single: true,
  unless: unlessLegacyToo,
  run({ initializeAnswer: answer, revision }) {
    if (answer?.response?.kind !== "error") {
      return Promise.resolve(inconclusive(`initialize got ${answer ? gist(answer) : "no error"}.`));
    }
    const shown = {
      answer,
      assertion: `${aResult.jq} or (.response.error | tojson | contains("${revision}"))`,
    };
    return Promise.resolve(
      JSON.stringify(answer.response.error).includes(revision)
        ? held(`The error for initialize names ${revision}.`, shown)
        : broken(`initialize got ${gist(answer)}, which does not name ${revision}.`, shown),
    );
  },
};
