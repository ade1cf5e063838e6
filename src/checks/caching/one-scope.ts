import type { Rule } from "../../engine/rule.ts";
import { brief } from "../../wire/json.ts";
import { pointAt } from "../common/json-evidence.ts";
import { eachPage } from "../common/pages.ts";
import { cachingClauses } from "./clauses.ts";

const isScope = (value: unknown) => value === "public" || value === "private";

export const oneScope: Rule = {
  id: "caching/one-scope",
  title: "All pages of a list share a cacheScope",
  headline: "The pages of a list differ in cacheScope",
  party: "server",
  clause: cachingClauses.oneScope,
  fix: 'Choose the scope for the whole list: "private" if any page depends on the caller.',
  watch: eachPage((event, { list, cacheScope }, previous) => {
    if (!previous || !isScope(cacheScope) || !isScope(previous.cacheScope)) return undefined;
    return (
      cacheScope !== previous.cacheScope && {
        ...pointAt(event, ["result", "cacheScope"]),
        message: `One page of ${list.method} is ${brief(previous.cacheScope)} and the next is ${brief(cacheScope)}.`,
        after: [previous],
      }
    );
  }),
};
