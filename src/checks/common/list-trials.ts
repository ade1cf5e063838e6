/** What the experiments on lists share. */
import type { Answer } from "../../client/answer.ts";
import type { Listing } from "../../client/lists.ts";
import { inconclusive, EndAttempt } from "../../engine/outcome.ts";
import type { List } from "../../spec/lists.ts";
import { arrayAt, stringAt } from "../../wire/json.ts";

export const keysOn = ({ result }: Answer, { member, key }: List) =>
  arrayAt(result, member).map((entry) => stringAt(entry, key));
export const keysIn = ({ pages }: Listing, list: List) =>
  pages.flatMap((page) => keysOn(page, list));
export const same = (a: unknown[], b: unknown[]) =>
  a.length === b.length && a.every((key, at) => key === b[at]);

export async function whole(listing: Promise<Listing>): Promise<Listing> {
  if ((await listing).ended === "complete") return listing;
  throw new EndAttempt(inconclusive("We could not read the list to its end."));
}
