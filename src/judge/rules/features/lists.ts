/** Lists across their pages. */
import { cachingClauses } from "../../../spec/clauses/features/caching.ts";
import { paginationClauses } from "../../../spec/clauses/features/pagination.ts";
import { promptClauses } from "../../../spec/clauses/features/prompts.ts";
import { resourceClauses } from "../../../spec/clauses/features/resources.ts";
import { toolClauses } from "../../../spec/clauses/features/tools.ts";
import type { MessageEvent } from "../../../capture/events.ts";
import { LISTS } from "../../../spec/lists.ts";
import { brief } from "../../../wire/json.ts";
import type { Breach, Rule } from "../../../engine/rule.ts";
import { followPages, type Page } from "./pages.ts";
import { pointAt } from "./pointing.ts";

/** Undefined when the page has nothing that the rule is about. */
type PageTest = (event: MessageEvent, page: Page, previous?: Page) => Breach | false | undefined;

function eachPage(test: PageTest): Rule["watch"] {
  return (tally) => {
    const pagesIn = followPages();
    return {
      message(event) {
        const pages = pagesIn(event);
        const outcome = pages && test(event, ...pages);
        if (outcome !== undefined) tally.saw(event, outcome);
      },
    };
  };
}

const UNIQUE = {
  tools: toolClauses.uniqueNames,
  prompts: promptClauses.uniqueNames,
  resources: resourceClauses.uniqueUris,
};

export const uniqueEntries: Rule = {
  id: "lists/unique-entries",
  title: "No name or URI is listed twice",
  party: "server",
  clause: UNIQUE.tools,
  covers: [UNIQUE.prompts, UNIQUE.resources],
  fix: "Give each entry its own name or URI, and list it on one page only.",
  explainedBy: ["pagination/cursor-advances"],
  watch: eachPage((event, { list, keys, depth, walk }, previous) => {
    if (list === LISTS.resourceTemplates || keys.length === 0) return undefined;
    const here = new Set<string>();
    const index = keys.findIndex(
      (key) =>
        key !== undefined && (here.size === here.add(key).size || walk.depths.get(key) !== depth),
    );
    return (
      index >= 0 && {
        ...pointAt(event, ["result", list.member, index, list.key]),
        message: `${list.method} holds ${brief(keys[index])} more than once.`,
        clause: UNIQUE[list.capability],
        after: previous && [previous],
      }
    );
  }),
};

export const cursorAdvances: Rule = {
  id: "pagination/cursor-advances",
  title: "Each cursor leads to the next page",
  party: "server",
  clause: paginationClauses.advances,
  fix: "Read params.cursor, return the entries after it, and leave nextCursor out of the last page.",
  watch: eachPage((event, { list, cursor, next, keys }, previous) => {
    if (!previous) return undefined;
    // A cursor whose place the server keeps can stay the same, so the entries have to repeat too.
    const same =
      keys.length === previous.keys.length && keys.every((key, at) => key === previous.keys[at]);
    return (
      same &&
      (keys.length > 0 ? next !== undefined : next === cursor) && {
        ...pointAt(event, ["result", "nextCursor"]),
        message: `${list.method} with the cursor ${brief(cursor)} returns the same page again, so a client that follows cursors never finishes.`,
        after: [previous],
      }
    );
  }),
};

export const emptyCursor: Rule = {
  id: "pagination/empty-cursor",
  title: "nextCursor is never the empty string",
  party: "server",
  clause: paginationClauses.anyString,
  fix: "Leave nextCursor out of the last page, and give other pages a cursor that is not empty.",
  watch: eachPage((event, { list, next }) =>
    next === undefined
      ? undefined
      : next === "" && {
          ...pointAt(event, ["result", "nextCursor"]),
          message: `${list.method} gives an empty nextCursor, which some clients follow and others take for the end.`,
        },
  ),
};

const isScope = (value: unknown) => value === "public" || value === "private";

export const oneScope: Rule = {
  id: "caching/one-scope",
  title: "All pages of a list share a cacheScope",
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

export const listRules = [uniqueEntries, cursorAdvances, emptyCursor, oneScope];
