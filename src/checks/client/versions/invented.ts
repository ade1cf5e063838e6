/** A server that answers `initialize` with a version that does not exist. */
import { broken, held } from "../../../engine/outcome.ts";
import { clientExperiment } from "../../../engine/probe/client-experiment.ts";
import { pending } from "../../../engine/probe/observation.ts";
import type { Scenario } from "../../../engine/probe/scenario.ts";
import type { ScenarioRun } from "../../../engine/probe/scenario-run.ts";
import { editResult, setHeader } from "../../../server/demo/wrap.ts";
import { HEADER } from "../../../spec/names.ts";
import { LEGACY } from "../../../spec/revisions.ts";
import { header } from "../../../wire/headers.ts";
import { brief } from "../../../wire/json.ts";
import { lifecycleClauses } from "../../lifecycle/clauses.ts";
import { idle } from "../controls.ts";

const INVENTED = "2099-12-31";

/** The first request after `initialize` that is more than another try to connect. */
function workIn(scenarioRun: ScenarioRun): string | undefined {
  const methods = scenarioRun.requests().map(({ message }) => message.method);
  const start = methods.indexOf("initialize");
  if (start === -1) return undefined;
  return methods.slice(start).find((one) => !/^(initialize|ping|server\/discover)$/.test(one));
}

const inventedVersion: Scenario = {
  name: "invented-version",
  summary: `Answers initialize with the version ${INVENTED}, which does not exist.`,
  // It also keeps the rules from judging a session whose revision nobody knows.
  confirmed: true,
  layers: () => [
    {
      setup: (definition) => void (definition.revisions = LEGACY),
      ...editResult("initialize", (result) => (result.protocolVersion = INVENTED)),
      // A server takes the version that it offered, so a client that carries on is served.
      http: (request, next) =>
        next(
          header(request.headers, HEADER.version) === INVENTED
            ? setHeader(request, HEADER.version, undefined)
            : request,
        ),
    },
  ],
  needless: (others) => idle(others),
  done: (scenarioRun) => workIn(scenarioRun) !== undefined,
  read(scenarioRun) {
    const evidence = { ...scenarioRun.evidence(), marks: [JSON.stringify(INVENTED)] };
    const work = workIn(scenarioRun);
    if (work !== undefined) {
      const message = `The server offered the version ${INVENTED}, and the client went on with ${brief(work)}.`;
      return broken(message, { evidence });
    }
    if (!scenarioRun.steps.has("legacy initialize"))
      return pending("The client sent no initialize.");
    return scenarioRun.hadItsTime
      ? held(`The server offered the version ${INVENTED}, and the client asked for nothing.`, {
          evidence,
        })
      : pending(`The client had not shown what it does with the version ${INVENTED}.`);
  },
};

export const refusesUnknownVersion = clientExperiment({
  id: "client/refuses-unknown-version",
  title: "The client leaves a server whose version it does not know",
  headline: "The client carries on in a version that does not exist",
  feature: "invented version refused",
  clause: lifecycleClauses.disconnectOnVersion,
  // The schema has a MUST where the prose has a SHOULD, and the client decides what it supports.
  atMost: "warn",
  fix: "Compare protocolVersion in the initialize result with your own list, and disconnect if it is not there.",
  scenarios: [inventedVersion],
});
