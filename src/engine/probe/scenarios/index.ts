import { WitnessError } from "../../../errors.ts";
import { main } from "../main/index.ts";
import type { Scenario } from "../scenario.ts";
import { eraScenarios } from "./eras.ts";
import { invalidTool, sessionEnded, throttled } from "./refusals.ts";
import { variationScenarios } from "./variations.ts";

export const SCENARIOS: readonly Scenario[] = [
  main,
  ...variationScenarios,
  throttled,
  sessionEnded,
  invalidTool,
  ...eraScenarios,
];

export function scenarioNamed(name: string): Scenario {
  const found = SCENARIOS.find((scenario) => scenario.name === name);
  if (found) return found;
  throw new WitnessError(
    `There is no scenario "${name}".`,
    `Give one of ${SCENARIOS.map((scenario) => scenario.name).join(", ")}.`,
  );
}
