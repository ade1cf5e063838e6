/** Finds the rules that have only seen, a second time, what an experiment provoked and reports. */
import type { Exchange } from "../../capture/exchange.ts";
import type { Check } from "../check.ts";
import type { Result } from "../../results/result.ts";
import type { Tried } from "./attempts.ts";

/** The transcript makes its own exchanges, so steps are told apart by what was sent. */
function keyOf(step: Exchange): string {
  return step.transport === "stdio"
    ? step.writes.join("")
    : JSON.stringify(step.request.headers) + step.request.body;
}

/** The checks, with each such rule explained by its experiment, unless that defers to the rule. */
export function withOverlaps(
  checks: readonly Check[],
  tried: Tried[],
  ruled: Result[],
): Pick<Check, "id" | "explainedBy">[] {
  const explainers = new Map(checks.map(({ id, explainedBy = [] }) => [id, explainedBy]));
  const provokers = new Map(
    tried.flatMap(({ result, failedIn = [] }) =>
      failedIn.map((step) => [keyOf(step), result.check]),
    ),
  );
  for (const { check, evidence } of ruled) {
    const deciding = evidence.trial?.at(-1);
    const provoker = deciding && provokers.get(keyOf(deciding));
    if (!provoker || explainers.get(provoker)?.includes(check)) continue;
    explainers.set(check, [...(explainers.get(check) ?? []), provoker]);
  }
  return [...explainers].map(([id, explainedBy]) => ({ id, explainedBy }));
}
