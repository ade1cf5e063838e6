/** How the outcome of an experiment on a client becomes a result and an observation. */
import type { Observation } from "../../results/observations.ts";
import type { Result } from "../../results/result.ts";
import { REVISIONS, type Revision } from "../../spec/revisions.ts";
import { appliesTo } from "../check.ts";
import { inconclusive, type Outcome, type OutcomeDetails, resultOf } from "../outcome.ts";
import type { ClientExperiment } from "./client-experiment.ts";

/** What stands in the report until the experiment knows better. */
export const pending = (message: string, details: OutcomeDetails = {}): Outcome =>
  inconclusive(message, { ...details, open: true });

export interface ProbeEntry {
  result: Result;
  observation?: Observation;
}

const OBSERVED = {
  held: "yes",
  broken: "no",
  inconclusive: "inconclusive",
  skipped: "not tested",
} as const;

export function entryOf(check: ClientExperiment, spoken: Revision, outcome: Outcome): ProbeEntry {
  const { kind, declared, measures } = outcome;
  const revision = [spoken, ...REVISIONS.toReversed()].find((one) => appliesTo(check, one));
  const once = {
    made: Number(kind === "held" || kind === "broken"),
    failed: Number(kind === "broken"),
  };
  return {
    result: resultOf(check, revision ?? spoken, { ...outcome, attempts: outcome.attempts ?? once }),
    observation: {
      check: check.id,
      feature: check.feature,
      declared,
      observed: outcome.lacking ? "no" : OBSERVED[kind],
      measures,
    },
  };
}

export function seconds(ms: number): string {
  return `${Number((ms / 1000).toFixed(1))} s`;
}
