import type { Extension } from "./documents.ts";
import type { Place } from "./places.ts";
import type { Revision } from "./revisions.ts";

/** MUST NOT, REQUIRED and SHALL count as MUST; SHOULD NOT and RECOMMENDED as SHOULD. */
export type Level = "MUST" | "SHOULD" | "MAY";

/** Whom a clause binds. */
export type BoundParty = "server" | "client" | "both" | "intermediary" | "authorization server";

/** Where one revision states a clause. */
export interface Source {
  level: Level;
  /** A page of the revision such as `basic/transports` or `schema`, or one of `DOCUMENT_PAGES`. */
  page: string;
  anchor: string;
  /** Picks out the sentence in a copy of the documents. */
  hash: string;
  /** What must have been negotiated for the clause to apply. */
  extension?: Extension;
}

/** One requirement, across the revisions that state it. */
export interface Clause {
  id: string;
  /** Our own words; the project holds no sentence of the specification. */
  summary: string;
  binds: BoundParty;
  /** The hashes of every sentence that it accounts for. */
  sentences: readonly string[];
  readonly sources: Partial<Record<Revision, Source>>;
  /** Where it applies, if that is in several places that a server could treat differently. */
  places?: readonly Place[];
  /** Why the wire cannot show it. A clause has either this or a check. */
  unseen?: string;
}

/** A clause as one revision states it. */
export interface Citation {
  id: string;
  level: Level;
  url: string;
  /** The document and its date, such as "RFC 9110 §5.1, June 2022". */
  document: string;
  summary: string;
  /** The sentence verbatim, when the user has a copy of the documents. */
  quote?: string;
}
