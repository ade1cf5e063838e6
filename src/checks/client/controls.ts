/** The two plain scenarios that the others are compared with. */
import { revisionIn } from "../../engine/probe/revision-in.ts";
import type { OtherRuns } from "../../engine/probe/scenario.ts";
import type { ScenarioRun } from "../../engine/probe/scenario-run.ts";
import { messageIn } from "../../server/demo/wrap.ts";
import type { IncomingRequest } from "../../server/kit/layer.ts";
import { eraOf, type Era } from "../../spec/revisions.ts";

const OPENING = /(initialize|initialized|server\/discover|subscriptions\/listen|ping)$/;

export function isWork(request: IncomingRequest): boolean {
  const message = messageIn(request);
  return message?.kind === "request" && !OPENING.test(message.method);
}

export function hasListedTools({ connections }: ScenarioRun): boolean {
  return connections.some(({ reads }) => reads.tools.length > 0);
}

/** Why the plain run leaves nothing to try, if it does. */
export function idle(others: OtherRuns, era?: Era): string | false {
  const revision = revisionIn(others(PLAIN));
  if (!revision) return `The client did not connect in the control, ${PLAIN}.`;
  if (era && eraOf(revision) !== era) return `It has no part in ${revision}.`;
  const works = stepsOf(others(PLAIN)).some((step) => !OPENING.test(step));
  return !works && "The client asks for nothing after it has connected.";
}

/** The first request that got this status, and those that came after it. */
export function around(scenarioRun: ScenarioRun, status: number) {
  const requests = scenarioRun.requests();
  const at = requests.findIndex(
    ({ exchange }) => exchange.transport === "http" && exchange.response?.status === status,
  );
  return { refused: requests[at], later: at === -1 ? [] : requests.slice(at + 1) };
}

export const PLAIN = "json-answers";
export const STREAMED = "sse-answers";

export const stepsOf = (scenarioRun: ScenarioRun | undefined) =>
  [...(scenarioRun?.steps ?? [])]
    .filter((step) => !step.endsWith(" ping"))
    .slice(0, COMPARED_STEPS);

/** The first few steps are enough: each after the first shows that an answer was read. */
export const COMPARED_STEPS = 4;
