/** The standard headers of 2026-07-28, each in turn missing, wrong, or in Base64. */
import type { Answer } from "../../client/answer.ts";
import { dropHeader, setHeader, type Draft, type Edit } from "../../client/draft.ts";
import { gist } from "../../client/gist.ts";
import { aResult } from "../../engine/expectations.ts";
import type { Experiment, ExperimentContext } from "../../engine/experiment.ts";
import { held, inconclusive, skipped, working, type Outcome } from "../../engine/outcome.ts";
import { obligation } from "../../engine/obligation.ts";
import {
  confirm,
  expecting,
  inOtherPlaces,
  sendAt,
  type PlacedProbe,
} from "../../engine/places/each-place.ts";
import { requestAt, type PlacedRequest } from "../../engine/places/requests.ts";
import { together, usualControl } from "../../engine/trial.ts";
import { ERROR, HEADER } from "../../spec/names.ts";
import { METHODS, NAMED_METHODS } from "../../spec/places.ts";
import { LATEST } from "../../spec/revisions.ts";
import { arrayAt, objectAt } from "../../wire/json.ts";
import { toBase64Form } from "../../wire/mirrored.ts";
import { servesHeaderless } from "../http/version-header.ts";
import { headerClauses } from "./clauses.ts";
import { common, MISMATCH, onlyFlaw, refusedForUnknownFlaw } from "./refusals.ts";

export const mismatchOwed = obligation({
  ...common,
  id: "headers/mismatch-refused",
  places: METHODS,
  title: "A header that contradicts the body is refused",
  headline: "A header that contradicts the body is not refused as it should be",
  clause: headerClauses.mismatchRefused,
  covers: [headerClauses.versionMismatchRefused],
  fix: "Compare MCP-Protocol-Version, Mcp-Method and Mcp-Name with the body, and answer 400 with error -32020 when one differs.",
  arises: (asked) => onlyFlaw("different", false)(asked) || refusedForUnknownFlaw(asked),
});

export const missingOwed = obligation({
  ...common,
  id: "headers/missing-refused",
  places: METHODS,
  title: "A request without a required header is refused",
  headline: "A request without a required header is not refused as it should be",
  clause: headerClauses.missingRefused,
  covers: [headerClauses.missingVersionRefused],
  explainedBy: [mismatchOwed.id],
  fix: "Answer 400 with error -32020 when MCP-Protocol-Version, Mcp-Method or Mcp-Name is missing.",
  arises: onlyFlaw("missing", false),
});

/** A server that goes by the header must find nothing under this name. */
const OTHER_NAME = "mcp-witness-other";

/** The first request that has an `Mcp-Name`, and works. A prompt or a resource costs no call. */
async function firstNamed(context: ExperimentContext): Promise<PlacedRequest | undefined> {
  for (const place of ["prompts/get", "resources/read", "tools/call"] as const) {
    const request = await requestAt(context, place);
    if (request) return request;
  }
  return undefined;
}

/** Tries the probe on the first request with a name, and then on the others. */
async function onEachNamed(
  context: ExperimentContext,
  probe: PlacedProbe,
): Promise<Outcome | undefined> {
  const request = await firstNamed(context);
  const answer = request && (await sendAt(context, request, probe.edit));
  if (!answer) return undefined;
  const seen = probe.judge(answer, request.control);
  // The control was made earlier, and the server may have begun to refuse such requests since.
  const first =
    seen.kind === "broken" && !answer.ok ? await confirm(context, probe, request, seen) : seen;
  return first
    ? inOtherPlaces(context, probe, first)
    : inconclusive(`${seen.message} By then the same request failed without that too.`, { answer });
}

/** Spoils each standard header in turn. `excused` accepts another answer about the version header. */
async function spoilEach(
  context: ExperimentContext,
  spoil: (
    name: string,
    other: (draft: Draft) => string,
  ) => { what: string; edit: Edit; mark?: string },
  excused: (answer: Answer) => Promise<boolean> | boolean,
): Promise<Outcome[]> {
  const { session } = context;
  const control = await working(usualControl(context));
  const probeOf = (
    name: string,
    other: (draft: Draft) => string,
    places: PlacedProbe["places"],
  ) => {
    const { edit, ...named } = spoil(name, other);
    return expecting({ ...named, expect: MISMATCH }, edit, places);
  };
  const onEach = async (probe: PlacedProbe, mayExcuse = false) => {
    const answer = await session.request(session.usual, {}, { edit: probe.edit });
    const first = probe.judge(answer, control);
    if (first.kind === "broken" && mayExcuse && (await excused(answer))) {
      return held(`${probe.what} got ${gist(answer)}.`);
    }
    return inOtherPlaces(context, probe, first);
  };
  const findings = [
    await onEach(probeOf(HEADER.method, otherMethod, METHODS)),
    await onEach(
      probeOf(HEADER.version, () => LATEST.legacy, METHODS),
      true,
    ),
    await onEachNamed(
      context,
      probeOf(HEADER.name, () => OTHER_NAME, NAMED_METHODS),
    ),
  ];
  return findings.filter((finding) => finding !== undefined);
}

const otherMethod = ({ message }: Draft) =>
  message?.method === "server/discover" ? "tools/list" : "server/discover";

const triedWith = (findings: Outcome[]) =>
  [HEADER.method, HEADER.version, HEADER.name].slice(0, findings.length).join(", ");

export const mismatchRefused: Experiment = {
  ...mismatchOwed,
  async run(context) {
    const listed = arrayAt(context.session.greeting?.result, "supportedVersions");
    const findings = await spoilEach(
      context,
      (name, other) => ({
        what: `A request whose ${name} disagrees with its body`,
        edit: (draft) => setHeader(name, other(draft))(draft),
        mark: `${name}: `,
      }),
      // If the server lacks the version in the header, the request has two faults.
      ({ code, status }) =>
        status === 400 && code === ERROR.unsupportedVersion && !listed.includes(LATEST.legacy),
    );
    return together(findings, `A wrong value is refused in ${triedWith(findings)}.`);
  },
};

export const missingRefused: Experiment = {
  ...missingOwed,
  async run(context) {
    const findings = await spoilEach(
      context,
      (name) => ({ what: `A request without ${name}`, edit: dropHeader(name) }),
      ({ status = 500 }) => status < 500 && servesHeaderless(context),
    );
    return together(findings, `The absence of each is handled: ${triedWith(findings)}.`);
  },
};

export const nameDecoded: Experiment = {
  id: "headers/name-base64",
  places: NAMED_METHODS,
  title: "An Mcp-Name in Base64 is decoded",
  headline: "An Mcp-Name in Base64 is not decoded",
  party: "server",
  clause: headerClauses.decoded,
  transports: ["http"],
  fix: "Decode a value of the form =?base64?…?= before you compare it with the body.",
  async run(context) {
    const what = `A request with its ${HEADER.name} in Base64`;
    const edit: Edit = (draft) => {
      const { name, uri } = objectAt(draft.message, "params") ?? {};
      const value = uri ?? name;
      if (typeof value === "string") setHeader(HEADER.name, toBase64Form(value))(draft);
    };
    const probe = expecting({ what, expect: [aResult], mark: "=?base64?" }, edit, NAMED_METHODS);
    const outcome = await onEachNamed(context, probe);
    return outcome ?? skipped("No prompt, resource or read-only tool answered us.");
  },
};
