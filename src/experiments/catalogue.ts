import type { Check } from "../judge/check.ts";
import { RULES } from "../judge/rules/index.ts";
import { CLIENT_CHECKS } from "./client/checks.ts";
import { isExperiment } from "./experiment.ts";
import { ACTIVITIES } from "./server/index.ts";

const declared: Check[] = [...RULES, ...ACTIVITIES.filter(isExperiment), ...CLIENT_CHECKS];

/** Every check there is. One that is both a rule and an experiment stands once. */
export const CHECKS: readonly Check[] = [
  ...new Map(declared.map((check) => [check.id, check])).values(),
];
