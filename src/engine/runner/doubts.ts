/** Withdraws the failures that the whole run shows to have, or perhaps to have, another cause. */
import type { Result } from "../../results/result.ts";
import type { Experiment } from "../experiment.ts";
import { TO_CONFIRM, type Tried } from "./attempts.ts";

const NOW_AND_THEN =
  "It did so only now and then, so the cause may be another; --repeat N measures that.";
const NOT_ALONE =
  "It did so only while other requests of ours were in flight, and not when tried alone; --repeat N measures that.";
const LATE = "The answer came later, so the server was only slow.";

const isComplaint = ({ verdict }: Result) => ["fail", "warn", "advisory"].includes(verdict);

export function withDoubts(
  experiments: readonly Experiment[],
  tried: Tried[],
  ruled: Result[],
  repeated: boolean,
): Result[] {
  const measured = (what: Experiment["measures"]) => {
    const id = experiments.find(({ measures }) => measures === what)?.id;
    const broken = tried.filter(({ result }) => result.check === id && result.attempts.failed > 0);
    return { id, broken };
  };
  const flakiness = measured("flakiness");
  const overlap = measured("overlap");
  const overlapFails = overlap.broken.length > 0;
  const crosses = overlap.broken.some(
    ({ result, transient }) => result.verdict === "fail" && !transient,
  );
  const byOverlap = `The cause may be that requests overlapped, so mend ${overlap.id} first.`;

  const ofExperiment = ({ result, transient, awaited, crowded }: Tried): Result => {
    if (awaited?.some(({ response }) => response)) return unsure(result, LATE);
    if (result.check === flakiness.id && !overlapFails) return result;
    if (crowded && overlapFails && result.check !== overlap.id) {
      if (crowded.alone?.verdict === "pass") return crowded.alone;
      if (crosses) return unsure(result, byOverlap);
    }
    if (result.check === flakiness.id) return result;
    if (transient && (flakiness.broken.length > 0 || !repeated))
      return unsure(result, NOW_AND_THEN);
    return crowded?.alone?.verdict === "pass" && !repeated ? unsure(result, NOT_ALONE) : result;
  };
  // A rule has no control, and an answer that was meant for another request may break any rule.
  const ofRule = (result: Result): Result => {
    const { made, failed } = result.attempts;
    const always = failed === made && made >= TO_CONFIRM;
    return crosses && isComplaint(result) && !always ? unsure(result, byOverlap) : result;
  };
  return [...tried.map(ofExperiment), ...ruled.map(ofRule)];
}

function unsure(result: Result, why: string): Result {
  const message = `${result.message} ${why}`;
  return { ...result, verdict: "inconclusive", message, headline: undefined, fix: undefined };
}
