/** What every check declares, whether it is a rule or an experiment. */
import type { TranscriptEvent } from "../capture/events.ts";
import type { Evidence, Party } from "../results/result.ts";
import { cite } from "../spec/cite.ts";
import type { Citation, Clause, Level } from "../spec/clause.ts";
import type { Place } from "../spec/places.ts";
import type { Revision, Transport } from "../spec/revisions.ts";

export interface Breach extends Pick<Evidence, "marks" | "path" | "assertion"> {
  /** What happened, in one sentence. */
  message: string;
  atMost?: Ceiling;
  /** Closer to this breach than the rule's own. */
  clause?: Clause;
  headline?: string;
  fix?: string;
  /** An extension could add such a thing, so it is not judged where one that we do not know is in use. */
  extensible?: boolean;
  /** Earlier events of the session that a repro needs, such as the first use of an id. */
  after?: readonly Pick<TranscriptEvent, "exchange">[];
}

/** Caps a verdict where the reading is open to argument, or the behaviour is permitted. */
export type Ceiling = "warn" | "advisory";

export interface Check {
  /** Stable, as `area/name`. */
  id: string;
  /** What is expected, as a short statement. */
  title: string;
  /** What is wrong when it is broken, such as "A made-up token does not get 401". */
  headline: string;
  party: Party;
  /** What it rests on. Of several, the first that a revision states is cited. */
  clause: Clause | readonly Clause[];
  /** Further clauses that it tests. */
  covers?: readonly Clause[];
  /** The places of its clauses in which `check` puts it to the test. */
  places?: readonly Place[];
  fix: string;
  /** All of them, unless given. */
  transports?: readonly Transport[];
  /** Narrows the revisions that state the clause. */
  revisions?: readonly Revision[];
  atMost?: Ceiling;
  /** Checks whose failure would account for this one's, so that one cause is one failure. */
  explainedBy?: readonly string[];
}

export function clauseIn({ clause }: Check, revision: Revision): Clause | undefined {
  return ("sources" in clause ? [clause] : clause).find(({ sources }) => sources[revision]);
}

export function citationFor(check: Check, revision: Revision): Citation | undefined {
  const clause = clauseIn(check, revision);
  return clause && cite(clause, revision);
}

export function appliesTo(check: Check, revision: Revision, transport?: Transport): boolean {
  return (
    (transport === undefined || (check.transports?.includes(transport) ?? true)) &&
    (check.revisions?.includes(revision) ?? true) &&
    clauseIn(check, revision) !== undefined
  );
}

/** The verdict for breaking a clause of this level. */
export function severity(level: Level, ...ceilings: (Ceiling | undefined)[]): "fail" | Ceiling {
  if (level === "MAY" || ceilings.includes("advisory")) return "advisory";
  return level === "SHOULD" || ceilings.includes("warn") ? "warn" : "fail";
}
