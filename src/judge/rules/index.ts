import type { Rule } from "../../engine/rule.ts";
import { authRules } from "./auth/index.ts";
import { clientRules } from "./client/index.ts";
import { featuresRules } from "./features/index.ts";
import { obligationRules } from "./obligations/index.ts";
import { protocolRules } from "./protocol/index.ts";
import { tasksRules } from "./tasks/index.ts";

export const RULES: readonly Rule[] = [
  ...protocolRules,
  ...obligationRules,
  ...featuresRules,
  ...tasksRules,
  ...authRules,
  ...clientRules,
];
