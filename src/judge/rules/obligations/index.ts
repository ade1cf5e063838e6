import type { Rule } from "../../rule.ts";

export const obligationRules: Rule[] = [];
