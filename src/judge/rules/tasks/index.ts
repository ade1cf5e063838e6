import type { Rule } from "../../rule.ts";

export const tasksRules: Rule[] = [];
