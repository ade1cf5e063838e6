import type { Rule } from "../../engine/rule.ts";
import { watching } from "../shape/inspection.ts";
import { cachingClauses } from "./clauses.ts";

export const cacheHints: Rule = {
  id: "caching/hints",
  title: "Lists and reads carry cache hints",
  headline: "A list or read lacks valid cache hints",
  party: "server",
  clause: cachingClauses.hints,
  fix: 'Add ttlMs and cacheScope to the result; 0 and "private" promise nothing.',
  watch: watching("server", "cache-hints"),
};
