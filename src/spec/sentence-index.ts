/** Where each sentence of the documents stands and how strong it is, by hash. It holds no text. */
import type { Level } from "./clause.ts";
import { DOCUMENT_PAGES } from "./documents.ts";
import type { Revision } from "./revisions.ts";
import file from "./sentence-index.json" with { type: "json" };

/** Page, then anchor, then the hashes there. A mark after a hash gives its level. */
export type HashesByPage = Record<string, Record<string, string>>;
export type IndexFile = Partial<Record<Revision | "documents", HashesByPage>>;

export const MARKS = { MUST: "!", SHOULD: "+", MAY: "?" } as const;
const LEVELS: Record<string, Level> = { "!": "MUST", "+": "SHOULD", "?": "MAY" };
const HASH_LENGTH = 6;

export interface SentenceLocation {
  page: string;
  anchor: string;
  level?: Level;
}

const opened = new Map<keyof IndexFile, Map<string, SentenceLocation>>();

/** Every sentence of one revision, or of all the other documents. */
export function placesIn(name: keyof IndexFile): ReadonlyMap<string, SentenceLocation> {
  let places = opened.get(name);
  if (places) return places;
  opened.set(name, (places = new Map<string, SentenceLocation>()));
  for (const [page, anchors] of Object.entries((file as IndexFile)[name] ?? {})) {
    for (const [anchor, entries] of Object.entries(anchors)) {
      for (const entry of entries.split(" ")) {
        const level = LEVELS[entry.slice(HASH_LENGTH)];
        places.set(entry.slice(0, HASH_LENGTH), { page, anchor, level });
      }
    }
  }
  return places;
}

/** Looks in the revision itself, and then in the documents that hold under it. */
export function placeOf(hash: string, revision: Revision): SentenceLocation | undefined {
  const own = placesIn(revision).get(hash);
  if (own) return own;
  const other = placesIn("documents").get(hash);
  const holds = other && DOCUMENT_PAGES.get(other.page)?.document.revisions.includes(revision);
  return holds ? other : undefined;
}
