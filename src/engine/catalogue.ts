/** How checks are registered, and the lists that the judge, the runner and the probe are given. */
import type { Fault, Freedom } from "../server/demo/switches.ts";
import type { Clause } from "../spec/clause.ts";
import type { Check } from "./check.ts";
import type { Activity, Experiment } from "./experiment.ts";
import type { ClientExperiment, ProbeCatalogue } from "./probe/client-experiment.ts";
import type { Rule } from "./rule.ts";
import type { Variation } from "./variation.ts";

/**
 * An obligation is a rule and an experiment at once, and a variation is an experiment too. A bare
 * check is one that a command rules on by itself.
 */
export type DeclaredCheck = Rule | Experiment | ClientExperiment | Check;

/** What one folder of `src/checks` holds. */
export interface Area {
  clauses?: readonly Record<string, Clause>[];
  checks: readonly DeclaredCheck[];
  /** These two are functions, so that only the demo loads the files. */
  faults?: () => Promise<{ faults: readonly Fault[] }>;
  freedoms?: () => Promise<{ freedoms: readonly Freedom[] }>;
}

export interface Catalogue extends ProbeCatalogue {
  clauses: readonly Clause[];
  checks: readonly Check[];
  /** All that `check` does to a server, in the order in which it starts. */
  activities: readonly Activity[];
  variations: readonly Variation[];
}

const isRule = (check: DeclaredCheck): check is Rule => "watch" in check;
const isOnServer = (check: DeclaredCheck): check is Experiment => "run" in check;
const isOnClient = (check: DeclaredCheck): check is ClientExperiment => "feature" in check;
const isVariation = (check: DeclaredCheck): check is Variation & Experiment => "forms" in check;

export function catalogueOf(areas: readonly Area[]): Catalogue {
  const checks = areas.flatMap((area) => area.checks);
  const ids = new Set<string>();
  for (const { id } of checks) {
    if (ids.has(id)) throw new Error(`The check ${id} is registered twice.`);
    ids.add(id);
  }
  const rules = checks.filter(isRule);
  const clientExperiments = checks.filter(isOnClient);
  const activitiesOf = (area: Area) => [
    ...area.checks.filter(isRule).flatMap(({ traffic }) => traffic ?? []),
    ...area.checks.filter(isOnServer),
  ];
  return {
    clauses: areas.flatMap(({ clauses = [] }) => clauses.flatMap((some) => Object.values(some))),
    checks,
    rules,
    activities: [...new Set(areas.flatMap(activitiesOf))].sort(
      (a, b) => Number(!!a.concludes) - Number(!!b.concludes),
    ),
    variations: checks.filter(isVariation).sort((a, b) => a.order - b.order),
    clientExperiments,
    scenarios: clientExperiments.flatMap((check) =>
      (check.scenarios ?? []).map((scenario) => ({ ...scenario, check })),
    ),
  };
}
