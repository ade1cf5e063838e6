import type { Check } from "../engine/check.ts";
import { RULES } from "../judge/rules/index.ts";
import { CLIENT_CHECKS } from "../engine/probe/checks.ts";
import { isExperiment } from "../engine/experiment.ts";
import { ACTIVITIES } from "../experiments/server/index.ts";

const declared: Check[] = [...RULES, ...ACTIVITIES.filter(isExperiment), ...CLIENT_CHECKS];

/** Every check there is. One that is both a rule and an experiment stands once. */
export const CHECKS: readonly Check[] = [
  ...new Map(declared.map((check) => [check.id, check])).values(),
];
