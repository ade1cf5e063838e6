/** What an experiment on a client finds, and how that becomes a result and an observation. */
import { appliesTo, resultOf, type Ceiling, type Outcome } from "../check.ts";
import type { Observation } from "../../results/observations.ts";
import type { Attempts, Evidence, Result } from "../../results/result.ts";
import type { Clause } from "../../spec/clause.ts";
import { REVISIONS, type Revision } from "../../spec/revisions.ts";
import type { ClientExperiment } from "./client-experiment.ts";

interface Details extends Pick<Observation, "declared" | "measures"> {
  attempts?: Attempts;
  evidence?: Evidence;
  atMost?: Ceiling;
  clause?: Clause;
  unlock?: string;
  /** The experiment is not over, so the report adds why the run is. */
  open?: boolean;
}

export interface Reading extends Details {
  observed: Observation["observed"];
  message: string;
}

const reading =
  (observed: Reading["observed"]) =>
  (message: string, details: Details = {}): Reading => ({ observed, message, ...details });

export const yes = reading("yes");
export const no = reading("no");
export const unsure = reading("inconclusive");
export const untested = reading("not tested");

/** What stands in the report until the experiment knows better. */
export const pending = (message: string, details: Details = {}): Reading =>
  unsure(message, { ...details, open: true });

export interface Entry {
  result: Result;
  observation?: Observation;
}

export function entryOf(check: ClientExperiment, spoken: Revision, found: Reading): Entry {
  const { observed, declared, measures } = found;
  const revision = [spoken, ...REVISIONS.toReversed()].find((one) => appliesTo(check, one));
  return {
    result: resultOf(check, revision ?? spoken, outcomeOf(found)),
    observation: { check: check.id, feature: check.feature, declared, observed, measures },
  };
}

function outcomeOf(found: Reading): Outcome {
  const { message, attempts, evidence = {}, atMost, clause, unlock } = found;
  switch (found.observed) {
    case "yes":
      return { kind: "held", message, attempts: attempts ?? { made: 1, failed: 0 }, evidence };
    case "no": {
      const counted = attempts ?? { made: 1, failed: 1 };
      return { kind: "broken", message, attempts: counted, evidence, atMost, clause };
    }
    case "inconclusive":
      return { kind: "inconclusive", message, attempts, evidence };
    case "not tested":
      return { kind: "skipped", message, unlock };
  }
}

export function seconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(1))} s`;
}
