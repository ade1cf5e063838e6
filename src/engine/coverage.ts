/** What the checks are, and which clauses they cover. */
import { cite } from "../spec/cite.ts";
import type { Citation, Clause, Level, BoundParty } from "../spec/clause.ts";
import { type Revision, REVISIONS, type Transport } from "../spec/revisions.ts";
import { appliesTo, type Ceiling, type Check, citationFor, severity } from "./check.ts";
import type { Party } from "../results/result.ts";
import { existsIn, type Place } from "../spec/places.ts";
import type { Catalogue } from "./catalogue.ts";

export interface CheckEntry {
  id: string;
  title: string;
  party: Party;
  /** The gravest verdict that its own clause can lead to. */
  worst: "fail" | Ceiling;
  revisions: Revision[];
  transports: readonly Transport[];
  /** As the newest of its revisions states it. */
  clause: Citation;
  /** The ids of every clause that it tests. */
  clauses: string[];
  fix: string;
}

/** `open` is a duty that has neither a check nor a reason; `permitted` is a MAY without a check. */
export type ClauseStatus = "checked" | "unseen" | "permitted" | "open";

export interface ClauseEntry extends Citation {
  binds: BoundParty;
  revisions: Revision[];
  status: ClauseStatus;
  checks: string[];
  /** Where it applies, if in several places, and the checks that try each. */
  places?: { place: Place; checks: string[] }[];
  /** Why the wire cannot show it. */
  unseen?: string;
}

export interface CoverageCount extends Record<"clauses" | "checked" | "unseen" | "open", number> {
  revision: Revision;
  level: Level;
}

export interface Coverage {
  counts: CoverageCount[];
  clauses: ClauseEntry[];
}

export interface CoverageFilter {
  revision?: Revision;
  party?: Party;
}

const TRANSPORTS: readonly Transport[] = ["http", "sse", "stdio"];

export const clausesOf = (check: Check): Clause[] => [
  ...new Set([check.clause, check.covers ?? []].flat()),
];

const chosen = ({ revision }: CoverageFilter): readonly Revision[] =>
  revision ? [revision] : REVISIONS;

export function describeChecks(
  checks: readonly Check[],
  selection: CoverageFilter = {},
): CheckEntry[] {
  return checks
    .filter(({ party }) => party === (selection.party ?? party))
    .flatMap((check) => {
      const newest = chosen(selection).findLast((revision) => appliesTo(check, revision));
      const clause = newest && citationFor(check, newest);
      if (!clause) return [];
      const { id, title, party, fix, transports = TRANSPORTS } = check;
      const revisions = REVISIONS.filter((revision) => appliesTo(check, revision));
      const worst = severity(clause.level, check.atMost);
      const clauses = clausesOf(check).map((each) => each.id);
      return { id, title, party, worst, revisions, transports, clause, clauses, fix };
    })
    .sort((a, b) => a.id.localeCompare(b.id, "en"));
}

function entryOf(clause: Clause, checks: Check[], among: readonly Revision[]): ClauseEntry[] {
  const stated = among.filter((revision) => clause.sources[revision]);
  const newest = stated.at(-1);
  const citation = newest && cite(clause, newest);
  if (!citation) return [];
  const ids = checks
    .filter((check) => stated.some((revision) => appliesTo(check, revision)))
    .map(({ id }) => id);
  const { binds, unseen } = clause;
  const unchecked = unseen ? "unseen" : citation.level === "MAY" ? "permitted" : "open";
  const revisions = REVISIONS.filter((revision) => clause.sources[revision]);
  const status = ids.length > 0 ? "checked" : unchecked;
  const places = clause.places
    ?.filter((place) => stated.some((revision) => existsIn(place, revision)))
    .map((place) => ({
      place,
      checks: checks
        .filter(
          ({ id, party, places }) =>
            party === "server" && ids.includes(id) && places?.includes(place),
        )
        .map(({ id }) => id),
    }));
  // Places are about servers, so a list of the client's checks has none.
  const shown =
    checks.length > 0 && checks.every(({ party }) => party === "client") ? undefined : places;
  return [{ ...citation, binds, revisions, status, checks: ids.sort(), places: shown, unseen }];
}

function countOf(revision: Revision, level: Level, entries: ClauseEntry[]): CoverageCount {
  const ofLevel = entries.filter((entry) => entry.level === level);
  const count = (status: ClauseStatus) => ofLevel.filter((entry) => entry.status === status).length;
  const [checked, unseen, open] = [count("checked"), count("unseen"), count("open")];
  return { revision, level, clauses: ofLevel.length, checked, unseen, open };
}

/** With a party, only its clauses count, and only the checks of that party. */
export function coverageOf(
  { checks, clauses }: Pick<Catalogue, "checks" | "clauses">,
  selection: CoverageFilter = {},
): Coverage {
  const { party } = selection;
  const byClause = new Map<Clause, Check[]>();
  for (const check of checks.filter((each) => each.party === (party ?? each.party))) {
    for (const clause of clausesOf(check)) {
      byClause.set(clause, [...(byClause.get(clause) ?? []), check]);
    }
  }
  const bound = clauses.filter(
    ({ binds }) => !party || binds === party || (binds === "both" && party !== "intermediary"),
  );
  const entries = (among: readonly Revision[]) =>
    bound.flatMap((clause) => entryOf(clause, byClause.get(clause) ?? [], among));
  const counts = chosen(selection).flatMap((revision) => {
    const inRevision = entries([revision]);
    return (["MUST", "SHOULD"] as const).map((level) => countOf(revision, level, inRevision));
  });
  return { counts, clauses: entries(chosen(selection)) };
}
