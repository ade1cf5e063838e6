/** A server's lists, page by page. */
import { arrayAt, isObject, type JsonObject } from "../wire/json.ts";
import type { Answer } from "./answer.ts";
import type { Session } from "./session.ts";

/** Each list by the member that holds it, with its method and the capability that declares it. */
export const LISTS = {
  tools: { method: "tools/list", capability: "tools" },
  resources: { method: "resources/list", capability: "resources" },
  resourceTemplates: { method: "resources/templates/list", capability: "resources" },
  prompts: { method: "prompts/list", capability: "prompts" },
} as const;
export type ListName = keyof typeof LISTS;

export const MAX_PAGES = 1000;

export interface Listing {
  items: JsonObject[];
  /** Every answer, the failed one included. */
  pages: Answer[];
  ended: "complete" | "failed" | "repeated-cursor" | "too-many-pages";
}

export async function listAll(session: Session, name: ListName): Promise<Listing> {
  const items: JsonObject[] = [];
  const pages: Answer[] = [];
  const cursors = new Set<string>();
  let params: JsonObject = {};
  while (pages.length < MAX_PAGES) {
    const page = await session.request(LISTS[name].method, params);
    pages.push(page);
    if (!page.result) return { items, pages, ended: "failed" };
    for (const item of arrayAt(page.result, name)) if (isObject(item)) items.push(item);
    const cursor = page.result.nextCursor;
    if (typeof cursor !== "string") return { items, pages, ended: "complete" };
    if (cursors.has(cursor)) return { items, pages, ended: "repeated-cursor" };
    cursors.add(cursor);
    params = { cursor };
  }
  return { items, pages, ended: "too-many-pages" };
}
