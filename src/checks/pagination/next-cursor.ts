import type { Rule } from "../../engine/rule.ts";
import { brief } from "../../wire/json.ts";
import { pointAt } from "../common/json-evidence.ts";
import { eachPage } from "../common/pages.ts";
import { paginationClauses } from "./clauses.ts";

export const cursorAdvances: Rule = {
  id: "pagination/cursor-advances",
  title: "Each cursor leads to the next page",
  headline: "A cursor does not lead to the next page",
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
  headline: "nextCursor is the empty string",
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
