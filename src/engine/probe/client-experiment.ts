/** What an experiment on a client declares. */
import { WitnessError } from "../../errors.ts";
import type { Check } from "../check.ts";
import type { Rule } from "../rule.ts";
import type { Scenario } from "./scenario.ts";

export interface ClientExperiment extends Check {
  /** Its row in the table of declared and observed. */
  feature: string;
  /** How the server behaves for it. Without any, the scenario `main` measures it. */
  scenarios?: readonly Scenario[];
  /** An ability, which one showing proves. For other checks, one breach outweighs any passes. */
  ability?: boolean;
  /** It is measured during a tool call, so a client that then repeats its calls has not passed. */
  takesCall?: boolean;
  /** What the report's notes call its subject, to say that it was not tested. */
  subject?: string;
}

export const clientExperiment = (declared: Omit<ClientExperiment, "party">): ClientExperiment => ({
  ...declared,
  party: "client",
});

/** The part of a catalogue that the probe needs. */
export interface ProbeCatalogue {
  rules: readonly Rule[];
  clientExperiments: readonly ClientExperiment[];
  scenarios: readonly Scenario[];
}

/** Each name is that of a scenario or of a group. */
export function scenariosNamed(catalogue: ProbeCatalogue, names: readonly string[]): Scenario[] {
  const each = names.flatMap((name) => {
    const members = catalogue.scenarios.filter(({ group }) => group === name);
    return members.length > 0 ? members : [scenarioNamed(catalogue, name)];
  });
  return [...new Set(each)];
}

export function scenarioNamed({ scenarios }: ProbeCatalogue, name: string): Scenario {
  const found = scenarios.find((scenario) => scenario.name === name);
  if (found) return found;
  throw new WitnessError(
    `There is no scenario "${name}".`,
    `Give one of ${scenarios.map((scenario) => scenario.name).join(", ")}.`,
  );
}
