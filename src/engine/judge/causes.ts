import { inOrder } from "../../order.ts";
import type { Check } from "../check.ts";
import type { Result, Verdict } from "../../results/result.ts";
import { placeOfStep } from "../places/of-step.ts";

const GRAVITY: Partial<Record<Verdict, number>> = { advisory: 1, warn: 2, fail: 3 };
const gravity = ({ verdict }: Result) => GRAVITY[verdict] ?? 0;

/**
 * Makes one cause one result. A check that is broken in several revisions is reported once, and a
 * check whose breach another accounts for becomes a skip that names the other.
 */
export function oneResultPerCause(
  results: readonly Result[],
  checks: readonly Pick<Check, "id" | "explainedBy">[],
): Result[] {
  const groups = new Map<string, Result[]>();
  for (const result of results)
    groups.set(result.check, [...(groups.get(result.check) ?? []), result]);
  const merged = [...groups.values()].flatMap(mergeRevisions);

  const explainers = new Map(checks.map(({ id, explainedBy = [] }) => [id, explainedBy]));
  const broken = new Map(merged.filter(gravity).map((result) => [result.check, result]));
  const causes = new Map<Result, Result>();
  const rootOf = (result: Result): Result => {
    const cause = causes.get(result);
    return cause ? rootOf(cause) : result;
  };
  for (const result of broken.values()) {
    // A milder verdict never hides a graver one, and two checks never hide each other.
    const cause = (explainers.get(result.check) ?? [])
      .map((id) => broken.get(id))
      .find(
        (other) =>
          other &&
          gravity(other) >= gravity(result) &&
          couldCause(other, result) &&
          rootOf(other) !== result,
      );
    if (cause) causes.set(result, cause);
  }
  return merged.map((result) => (causes.has(result) ? explained(result, rootOf(result)) : result));
}

/** A fault cannot account for one in another revision, or in a place where it does not show. */
function couldCause(cause: Result, effect: Result): boolean {
  const revisionsOf = ({ revision, alsoIn = [] }: Result) => [revision, ...alsoIn];
  if (!revisionsOf(effect).some((revision) => revisionsOf(cause).includes(revision))) return false;
  const deciding = effect.evidence.trial?.at(-1);
  const places = effect.places ?? [deciding && placeOfStep(deciding)];
  return places.every((place) => !place || (cause.places?.includes(place) ?? true));
}

function mergeRevisions(group: Result[]): Result[] {
  const [worst, ...others] = group
    .filter(gravity)
    .sort((a, b) => gravity(b) - gravity(a) || inOrder(b.revision, a.revision));
  const rest = group.filter((result) => !gravity(result) && result.verdict !== "skip");
  if (!worst) return rest.length > 0 ? rest : group.slice(0, 1);
  const revisions = new Set(
    [worst, ...others].flatMap(({ revision, alsoIn = [] }) => [revision, ...alsoIn]),
  );
  const elsewhere = rest.filter(({ revision }) => !revisions.has(revision));
  revisions.delete(worst.revision);
  if (revisions.size === 0) return [worst, ...elsewhere];
  const lists = [worst, ...others].map(({ places }) => places);
  const places = lists.every((list) => list !== undefined) ? [...new Set(lists.flat())] : undefined;
  return [{ ...worst, alsoIn: [...revisions].sort(), places }, ...elsewhere];
}

function explained({ check, title, party, revision, clause }: Result, cause: Result): Result {
  const message = `Not judged on its own, since ${cause.check} accounts for what was seen.`;
  const attempts = { made: 0, failed: 0 };
  return {
    check,
    title,
    verdict: "skip",
    party,
    revision,
    message,
    clause,
    attempts,
    evidence: {},
  };
}
