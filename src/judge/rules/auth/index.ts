import type { Rule } from "../../../engine/rule.ts";
import * as challenges from "./challenges.ts";
import * as login from "./login.ts";
import * as tokens from "./tokens.ts";

export const authRules: Rule[] = [challenges, tokens, login].flatMap((file) =>
  Object.values<Rule>(file),
);
