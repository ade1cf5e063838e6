import { memberOf, setHeader, type Edit } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import { errorCode, status, type Expectation } from "../../engine/expectations.ts";
import type { Experiment } from "../../engine/experiment.ts";
import { broken, working } from "../../engine/outcome.ts";
import { obligation } from "../../engine/obligation.ts";
import { expecting, inOtherPlaces } from "../../engine/places/each-place.ts";
import { compare, usualControl } from "../../engine/trial.ts";
import { ERROR, HEADER, META } from "../../spec/names.ts";
import { METHODS } from "../../spec/places.ts";
import { isImpossibleVersion, isRevision } from "../../spec/revisions.ts";
import { arrayAt, at, brief } from "../../wire/json.ts";
import { codeOf } from "../common/errors.ts";
import { flawsIn } from "../headers/refusals.ts";
import { versioningClauses } from "./clauses.ts";

const listsVersions: Expectation = {
  wants: "its versions in `data.supported`",
  holds({ response }) {
    const listed = arrayAt(response?.value, "error", "data", "supported");
    return listed.length > 0 && listed.every((version) => typeof version === "string");
  },
  jq: "(.response.error.data.supported | length > 0)",
};

const repeatsVersion: Expectation = {
  wants: "our version in `data.requested`",
  holds: ({ request, response }) =>
    at(response?.value, "error", "data", "requested") ===
    at(request, "params", "_meta", META.version),
  jq: '(.response.error.data.requested | type == "string")',
};

export const unknownVersionOwed = obligation({
  id: "versioning/unknown-version",
  places: METHODS,
  title: "An unknown version gets error -32022",
  headline: "An unknown version does not get a proper error -32022",
  clause: versioningClauses.unsupportedVersion,
  fix: "Answer 400 with error -32022, your versions in `data.supported` and the client's in `data.requested`.",
  inAnyVersion: true,
  arises(asked) {
    const { request, session, reply } = asked;
    const version = at(request.params, "_meta", META.version);
    if (version === undefined || flawsIn(asked).length > 0) return false;
    const { versions = [] } = session.server;
    const unlisted = versions.length > 0 && !versions.includes(version);
    const served = reply.response?.kind === "result" && (unlisted || isImpossibleVersion(version));
    if (served) return `The version ${brief(version)}, which the server lacks,`;
    return codeOf(asked) === ERROR.unsupportedVersion && "A version that the server lacks";
  },
  expect: () => [status(400), errorCode(ERROR.unsupportedVersion), listsVersions, repeatsVersion],
});

export const INVENTED_VERSION = "1900-01-01";
const MOST_RETRIES = 3;

const inventVersion: Edit = (draft) => {
  memberOf(draft.message ?? {}, "params", "_meta")[META.version] = INVENTED_VERSION;
  setHeader(HEADER.version, INVENTED_VERSION)(draft);
};

export const unknownVersion: Experiment = {
  ...unknownVersionOwed,
  async run(context) {
    const { session, revision } = context;
    const ask = (version: string) =>
      session.request(session.usual, { _meta: { [META.version]: version } });
    const control = await working(usualControl(context));
    const answer = await ask(INVENTED_VERSION);
    const expect = unknownVersionOwed.expect(revision);
    const what = `The version ${INVENTED_VERSION}`;
    const finding = compare({ what, expect, mark: INVENTED_VERSION }, answer, control);
    if (finding.kind !== "held") return finding;

    const listed = arrayAt(answer.response?.value, "error", "data", "supported").map(String);
    if (!listed.includes(revision)) {
      return broken(`It lists ${brief(listed)} as supported, though it serves ${revision}.`, {
        ...{ answer, control, marks: ['"supported"'] },
        assertion: `.response.error.data.supported | index("${revision}") != null`,
      });
    }
    // The legacy ones that it lists are reached by a handshake, not by a retry.
    const modern = listed.filter((v) => /^[\w.-]+$/.test(v) && (v === revision || !isRevision(v)));
    for (const version of modern.filter((v) => v >= revision).slice(0, MOST_RETRIES)) {
      const retry = await ask(version);
      if (retry.code !== ERROR.unsupportedVersion) continue;
      retry.before.push(answer.exchange);
      const message = `It lists ${version} as supported, and a retry with that got ${gist(retry)}.`;
      const assertion = `.response.error.code != ${ERROR.unsupportedVersion}`;
      return broken(message, { answer: retry, marks: [version], assertion });
    }
    const message = `${what} got error -32022, and a listed version then worked.`;
    const probe = expecting({ what, expect, mark: INVENTED_VERSION }, inventVersion, METHODS);
    return inOtherPlaces(context, probe, { ...finding, message });
  },
};
