import type { Rule } from "../../rule.ts";

export const featuresRules: Rule[] = [];
