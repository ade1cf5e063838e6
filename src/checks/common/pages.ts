/** Links each page of a list to the page whose cursor asked for it. */
import type { MessageEvent, SessionState } from "../../capture/events.ts";
import { Recent } from "../../capture/recent.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { listFor, type List } from "../../spec/lists.ts";
import { arrayAt, stringAt, type Json } from "../../wire/json.ts";
import { authorizationIn, resultFor } from "./features.ts";

export interface ListPage {
  list: List;
  exchange: MessageEvent["exchange"];
  /** The cursor that asked for it, and the one that it gave out. */
  cursor?: string;
  next?: string;
  cacheScope: Json | undefined;
  keys: (string | undefined)[];
  /** How many pages of this walk came before it. */
  depth: number;
  /** Shared by the pages of one walk. */
  walk: PageWalk;
}

export interface PageWalk {
  /** The capture shows its first page. */
  fromStart: boolean;
  /** The depth at which each entry was first seen. */
  depths: Map<string, number>;
}

const OPEN_CURSORS = 64;

/** Returns a function that reads the page in an event, and the page before it if that is known. */
export function followPages(): (
  event: MessageEvent,
) => [ListPage, ListPage | undefined] | undefined {
  const sessions = new WeakMap<SessionState, Recent<string, ListPage>>();
  return (event) => {
    const list = listFor(event.answers?.method);
    const result = list && resultFor(event, list.method);
    if (!list || !result) return undefined;
    const open = sessions.get(event.session) ?? new Recent<string, ListPage>(OPEN_CURSORS);
    sessions.set(event.session, open);

    // Two users may be given the same cursor for different lists.
    const owner = `${list.method} ${authorizationIn(event.askedIn)}`;
    const cursor = stringAt(event.answers?.params, "cursor");
    const previous = cursor === undefined ? undefined : open.get(`${owner} ${cursor}`);
    const page: ListPage = {
      list,
      exchange: event.exchange,
      cursor,
      next: stringAt(result, "nextCursor"),
      cacheScope: result.cacheScope,
      keys: arrayAt(result, list.member).map((entry) => stringAt(entry, list.key)),
      depth: previous ? previous.depth + 1 : 0,
      walk: previous?.walk ?? { fromStart: cursor === undefined, depths: new Map() },
    };
    const { depths } = page.walk;
    for (const key of page.keys)
      if (key !== undefined && !depths.has(key)) depths.set(key, page.depth);
    if (page.next !== undefined) open.set(`${owner} ${page.next}`, page);
    return [page, previous];
  };
}

/** Undefined when the page has nothing that the rule is about. */
type PageTest = (
  event: MessageEvent,
  page: ListPage,
  previous?: ListPage,
) => Breach | false | undefined;

export function eachPage(test: PageTest): Rule["watch"] {
  return (tally) => {
    const pagesIn = followPages();
    return {
      only: ({ kind, method }) => kind === "result" && listFor(method) !== undefined,
      message(event) {
        const pages = pagesIn(event);
        const outcome = pages && test(event, ...pages);
        if (outcome !== undefined) tally.saw(event, outcome);
      },
    };
  };
}
