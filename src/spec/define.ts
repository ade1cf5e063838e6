import type { Clause, Level, BoundParty } from "./clause.ts";
import { type DeclaredBy, DOCUMENT_PAGES } from "./documents.ts";
import type { Place } from "./places.ts";
import { type Revision, REVISIONS } from "./revisions.ts";
import { placeOf } from "./sentence-index.ts";

/** A clause as its author writes it. The index supplies the rest. */
export interface ClauseDeclaration {
  binds: BoundParty;
  /**
   * The hashes of the sentences that state it, separated by spaces. A revision cites the first
   * that it has; the clause accounts for them all.
   */
  at: string;
  summary: string;
  /** For a sentence that binds without a keyword, or that holds several. */
  level?: Level;
  /** Narrows the revisions that have one of the sentences. */
  revisions?: readonly Revision[];
  /** For a clause of an extension that applies although one side has not declared it. */
  declaredBy?: DeclaredBy;
  places?: readonly Place[];
  unseen?: string;
}

function sourcesOf(
  id: string,
  draft: ClauseDeclaration,
  hashes: readonly string[],
): Clause["sources"] {
  const sources: Clause["sources"] = {};
  for (const revision of draft.revisions ?? REVISIONS) {
    for (const hash of hashes) {
      const place = placeOf(hash, revision);
      if (!place) continue;
      const level = draft.level ?? place.level;
      if (!level) throw new Error(`${id} needs a level, since sentence ${hash} has no keyword`);
      const usual = DOCUMENT_PAGES.get(place.page)?.document.extension;
      const extension = usual && { ...usual, declaredBy: draft.declaredBy ?? usual.declaredBy };
      sources[revision] = { level, page: place.page, anchor: place.anchor, hash, extension };
      break;
    }
  }
  return sources;
}

function clauseOf(id: string, draft: ClauseDeclaration): Clause {
  const { binds, summary, places, unseen } = draft;
  const sentences = draft.at.split(" ");
  let sources: Clause["sources"] | undefined;
  return {
    id,
    summary,
    binds,
    places,
    unseen,
    sentences,
    // Most runs cite few clauses, so the index is not opened at start-up.
    get sources() {
      return (sources ??= sourcesOf(id, draft, sentences));
    },
  };
}

/** The clauses of one area. The key `sessionGone` in the area `http` has the id `http.session-gone`. */
export function defineClauses<Name extends string>(
  area: string,
  drafts: Record<Name, ClauseDeclaration>,
): Record<Name, Clause> {
  const clauses = Object.entries<ClauseDeclaration>(drafts).map(([name, draft]) => {
    const words = name.replace(/[A-Z]|\d+/g, (start) => `-${start.toLowerCase()}`);
    return [name, clauseOf(`${area}.${words}`, draft)];
  });
  return Object.fromEntries(clauses) as Record<Name, Clause>;
}
