import type { Rule } from "../../rule.ts";

export const authRules: Rule[] = [];
