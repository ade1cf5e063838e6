/** The first request finds no MCP endpoint at its path. */
import { conductChecks } from "../../checks/settle/conduct.ts";
import { deploymentChecks } from "../../checks/settle/deployment.ts";
import { settingFor } from "../../client/deployment.ts";
import { isHttp } from "../../client/target.ts";
import type { Step } from "../../script/step.ts";
import { mediaType } from "../../wire/headers.ts";
import { pathOf } from "../read/turns.ts";
import { recordedCase } from "../ruling/repro-case.ts";
import {
  atOpening,
  failsAlike,
  proxyNamed,
  rulingFor,
  type DisputeContext,
  type KnownCause,
} from "./cause.ts";

function findsNothing(context: DisputeContext): boolean {
  const { head, responses } = context.dispute.turn;
  if (!head || !atOpening(context) || responses.length > 0) return false;
  const isPage = head.status === 200 && mediaType(head.headers) === "text/html";
  return isPage || head.status === 404 || head.status === 405;
}

const sentTo = (url: string | undefined, steps: Step[]) => steps.map((step) => ({ ...step, url }));

/** The user's URL has another path than the client's, and works. */
export const clientPath: KnownCause = async (context) => {
  const { live, dispute } = context;
  const path = pathOf(dispute.turn.url);
  const steps = findsNothing(context) && live?.path !== path && (await live?.recorded());
  if (!live || !steps) return undefined;
  const control = await live.front.once(sentTo(undefined, steps));
  if (control.symptom || !failsAlike(await live.front.once(sentTo(path, steps)), dispute))
    return undefined;
  return rulingFor(context, {
    check: conductChecks.address,
    message: `The client is set to the path ${path}, and the server's endpoint is ${live.path}.`,
    proof: ["The client's own request fails at the one and works at the other."],
    fix: `Change the path in the client's URL to ${live.path}.`,
    control: control.turns,
  });
};

/** The request works at the server's own URL, so the proxy sends it somewhere else. */
export const proxyPath: KnownCause = async (context) => {
  const { live, dispute } = context;
  const steps = findsNothing(context) && live?.direct && (await live.recorded());
  if (!live?.direct || !steps || !isHttp(live.direct.target)) return undefined;
  const [front, direct] = [await live.front.once(steps), await live.direct.once(steps)];
  if (!failsAlike(front, dispute) || direct.symptom) return undefined;
  const own = pathOf(live.direct.target.url);
  return rulingFor(context, {
    check: deploymentChecks.address,
    message: `The proxy does not route the path ${live.path} to the server's endpoint, ${own}.`,
    proof: ["The client's own request fails through the proxy, and works straight at the server."],
    fix: settingFor("route", proxyNamed(context)),
    trial: front.turns,
    control: direct.turns,
  });
};

/** Nothing shows whether the client's URL, a proxy's route or the server's is the wrong one. */
export const noEndpoint: KnownCause = async (context) => {
  const { file, live, dispute } = context;
  if (!findsNothing(context)) return undefined;
  if (live && !(await live.front.once([live.greeting()])).symptom) return undefined;
  const cause = `No MCP endpoint answers at the path ${pathOf(dispute.turn.url)}.`;
  const repro = recordedCase(file, dispute);
  return {
    party: "undetermined",
    sentences: [
      cause,
      "The client's URL or transport is wrong, or a proxy does not route that path.",
    ],
    cases: repro && [repro],
    problem: {
      cause,
      next: "Give --against the URL that the server documents (often /mcp, or /sse). Behind a proxy, add --upstream with the server's own URL.",
    },
  };
};
