/** A server's lists, page by page. */
import { LISTS, type ListName } from "../spec/lists.ts";
import { arrayAt, isObject, type JsonObject } from "../wire/json.ts";
import type { Answer } from "./answer.ts";
import type { Session } from "./session.ts";

export { LISTS, type ListName };

export const MAX_PAGES = 1000;

export interface Listing {
  items: JsonObject[];
  /** Every answer, the failed one included. */
  pages: Answer[];
  ended: "complete" | "failed" | "repeated-cursor" | "too-many-pages";
}

/** A list that is longer is asked for only where a check needs to see it again. */
export const isLarge = (...pages: Answer[]) =>
  pages.reduce((sum, { body }) => sum + body.length, 0) > 256 * 1024;

/** `always` goes into the `params` of every page's request. `first` is a page that we have already. */
export async function listAll(
  session: Session,
  name: ListName,
  always: JsonObject = {},
  first?: Answer,
): Promise<Listing> {
  const items: JsonObject[] = [];
  const pages: Answer[] = [];
  const cursors = new Set<string>();
  let params = always;
  while (pages.length < MAX_PAGES) {
    const page =
      (pages.length === 0 && first) || (await session.request(LISTS[name].method, params));
    pages.push(page);
    if (!page.result) return { items, pages, ended: "failed" };
    for (const item of arrayAt(page.result, name)) if (isObject(item)) items.push(item);
    const cursor = page.result.nextCursor;
    if (typeof cursor !== "string") return { items, pages, ended: "complete" };
    if (cursors.has(cursor)) return { items, pages, ended: "repeated-cursor" };
    cursors.add(cursor);
    params = { ...always, cursor };
  }
  return { items, pages, ended: "too-many-pages" };
}
