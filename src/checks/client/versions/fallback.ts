/** Servers that do not speak the revision that the client would like. */
import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { pending } from "../../../engine/probe/observation.ts";
import { broken, skipped, held } from "../../../engine/outcome.ts";
import { revisionIn } from "../../../engine/probe/revision-in.ts";
import type { OtherRuns, Scenario } from "../../../engine/probe/scenario.ts";
import type { ScenarioRun } from "../../../engine/probe/scenario-run.ts";
import { emptyAnswer, errorResponse, jsonAnswer, messageIn } from "../../../server/demo/wrap.ts";
import type { HttpAnswer, Layer } from "../../../server/kit/layer.ts";
import { ERROR, META } from "../../../spec/names.ts";
import { LEGACY, type Revision } from "../../../spec/revisions.ts";
import { stringAt, type JsonObject } from "../../../wire/json.ts";
import type { Message, Request } from "../../../wire/jsonrpc.ts";
import { versioningClauses } from "../../versioning/clauses.ts";
import { PLAIN, STREAMED } from "../controls.ts";

const versionOf = (message: Message | undefined) =>
  message?.kind === "request" ? stringAt(message.params, "_meta", META.version) : undefined;

const modernRequests = (scenarioRun: ScenarioRun | undefined) =>
  scenarioRun?.requests().filter(({ message }) => versionOf(message) !== undefined) ?? [];

const fellBack = (scenarioRun: ScenarioRun | undefined) =>
  modernRequests(scenarioRun).length > 0 && scenarioRun?.steps.has("legacy initialize") === true;

const NOT_MODERN = "The client opens with initialize, so it has nothing to fall back from.";
const legacyClient = (others: OtherRuns) =>
  [PLAIN, STREAMED].every((name) => modernRequests(others(name)).length === 0) && NOT_MODERN;

/** A legacy server that meets modern requests with this error, or over HTTP with this answer. */
function refusingModern(
  revisions: readonly Revision[],
  error: (request: Request) => JsonObject,
  overHttp?: HttpAnswer,
): Layer[] {
  const refused = (message?: Message) =>
    message?.kind === "request" && versionOf(message) !== undefined ? error(message) : undefined;
  return [
    {
      setup: (definition) => void (definition.revisions = revisions),
      message: (message, next) => refused(message) ?? next(message),
      http(request, next) {
        const response = refused(messageIn(request));
        return response ? (overHttp ?? jsonAnswer(400, JSON.stringify(response))) : next(request);
      },
    },
  ];
}

const gaveUp = (scenarioRun: ScenarioRun) =>
  scenarioRun.ending === "left" || scenarioRun.ending === "stalled";

function legacyServer(
  name: string,
  sibling: string,
  code: number,
  overHttp?: HttpAnswer,
): Scenario {
  const refusal = overHttp ? `an empty 400 (on stdio, error ${code})` : `error ${code}`;
  return {
    name,
    summary: `Speaks only the legacy era, and meets a modern request with ${refusal}.`,
    confirmed: true,
    layers: () =>
      refusingModern(LEGACY, ({ id }) => errorResponse(id, code, "Bad request."), overHttp),
    needless: legacyClient,
    done: (scenarioRun) => revisionIn(scenarioRun) !== undefined,
    read(scenarioRun, others) {
      const evidence = scenarioRun.evidence();
      const [first] = modernRequests(scenarioRun);
      if (fellBack(scenarioRun)) return held("The client fell back to initialize.", { evidence });
      if (!first)
        return scenarioRun.steps.size > 0 ? skipped(NOT_MODERN) : pending("No request came.");
      if (!gaveUp(scenarioRun)) return pending("The client had not fallen back to initialize.");
      // The MUST is about stdio. Of HTTP the documents say the same with a SHOULD.
      const clause =
        first.session.transport === "http" ? versioningClauses.bodyInspected : undefined;
      return fellBack(others(sibling))
        ? broken(`The client falls back on some errors, but not on ${refusal}.`, {
            evidence,
            clause,
          })
        : broken("The client did not fall back to initialize, so it cannot use a legacy server.", {
            evidence,
            clause,
            atMost: "advisory",
          });
    },
  };
}

const OFFERED: Revision[] = ["2025-11-25", "2025-06-18"];
const REPEATS = 3;

const downgrade: Scenario = {
  name: "downgrade",
  summary: `Meets a modern request with error -32022, which lists ${OFFERED.join(" and ")}.`,
  layers: () =>
    refusingModern(OFFERED, (request) =>
      errorResponse(request.id, ERROR.unsupportedVersion, "Unsupported protocol version.", {
        supported: OFFERED,
        requested: versionOf(request),
      }),
    ),
  needless: legacyClient,
  done: (scenarioRun) =>
    revisionIn(scenarioRun) !== undefined || modernRequests(scenarioRun).length > REPEATS,
  read(scenarioRun, others) {
    const evidence = scenarioRun.evidence();
    const tries = modernRequests(scenarioRun).length;
    if (fellBack(scenarioRun)) return held("The client went on in a listed version.", { evidence });
    if (tries === 0)
      return scenarioRun.steps.size > 0 ? skipped(NOT_MODERN) : pending("No request came.");
    if (tries > REPEATS)
      return broken(`The client sent ${tries} requests that get -32022.`, { evidence });
    if (!gaveUp(scenarioRun)) return pending("The client had not tried a listed version.");
    const spoken = revisionIn(others("legacy-server"));
    return spoken && OFFERED.includes(spoken)
      ? broken(`The client gave up, though it speaks ${spoken} and the error lists it.`, {
          evidence,
        })
      : skipped("The client gave up, and was not seen to speak any of the listed versions.");
  },
};

/** It decides no check. It shows which other revisions the client speaks. */
const olderServer = (revision: Revision): Scenario => ({
  name: `revision-${revision}`,
  summary: `Speaks only ${revision}.`,
  layers: () => [{ setup: (definition) => void (definition.revisions = [revision]) }],
  needless: (others) => revisionIn(others(PLAIN)) === revision && "It is the client's own.",
  done: (scenarioRun) => revisionIn(scenarioRun) !== undefined,
});

export const downgrades = clientExperiment({
  id: "client/downgrades",
  title: "Error -32022 leads to a listed version",
  headline: "The client does not move to a listed version after error -32022",
  feature: "downgrade after -32022",
  clause: versioningClauses.retryWithSupported,
  explainedBy: ["client/retries-supported-version"],
  fix: "Pick a version from data.supported and go on in it.",
  scenarios: [downgrade, olderServer("2025-06-18"), olderServer("2025-03-26")],
});

export const fallsBack = clientExperiment({
  id: "client/falls-back",
  title: "A modern client can use a legacy server",
  headline: "The modern client cannot use a legacy server",
  feature: "fallback to initialize",
  clause: [versioningClauses.fallbackOnAnyError],
  fix: "When the first request gets any error that is not a modern one, send initialize.",
  scenarios: [
    legacyServer("legacy-server", "terse-legacy-server", ERROR.methodNotFound),
    legacyServer("terse-legacy-server", "legacy-server", ERROR.invalidParams, emptyAnswer(400)),
  ],
});
