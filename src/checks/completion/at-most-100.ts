import type { Rule } from "../../engine/rule.ts";
import { watching } from "../shape/inspection.ts";
import { completionClauses } from "./clauses.ts";

export const completionLimit: Rule = {
  id: "completion/at-most-100",
  title: "A completion holds at most 100 values",
  headline: "A completion holds more than 100 values",
  party: "server",
  clause: completionClauses.limit,
  fix: "Send the best 100, with hasMore set to true.",
  watch: watching("server", "completion-limit", ({ found }) => ({
    message: `The completion holds ${(found as unknown[]).length} values.`,
  })),
};
