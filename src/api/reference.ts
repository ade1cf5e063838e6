/** The catalogue and the registry, for those who look things up. */
import { WitnessError } from "../errors.ts";
import {
  type CheckEntry,
  type ClauseEntry,
  type Coverage,
  coverageOf,
  describeChecks,
  type CoverageFilter,
} from "../engine/coverage.ts";
import type { Explanation } from "../report/reference/terminal.ts";
import type { Citation } from "../spec/clause.ts";
import { CATALOGUE, CHECKS, clauseById, CLAUSES } from "../checks/index.ts";
import { resolveSpecDir } from "../spec/copy.ts";
import { quoterFor } from "../spec/quoter.ts";
import type { Revision } from "../spec/revisions.ts";
import { NAME } from "../version.ts";

export function listChecks(selection?: CoverageFilter): CheckEntry[] {
  return describeChecks(CHECKS, selection);
}

export function coverage(selection?: CoverageFilter): Coverage {
  return coverageOf(CATALOGUE, selection);
}

export interface ExplainOptions {
  /** The newest that applies, unless given. */
  revision?: Revision;
  specDir?: string;
}

function quoted<T extends Citation>(
  citation: T,
  revision: Revision | undefined,
  specDir?: string,
): T {
  const folder = resolveSpecDir(specDir);
  const clause = clauseById(citation.id);
  const quote = folder && clause && revision && quoterFor(folder)(clause, revision);
  return quote ? { ...citation, quote } : citation;
}

function unknown(id: string, revision: Revision | undefined): WitnessError {
  const ids = [...CHECKS, ...CLAUSES].map((each) => each.id);
  if (ids.includes(id)) {
    return new WitnessError(
      `${id} does not apply to ${revision}.`,
      "Leave out --revision to see where it does.",
    );
  }
  const words = id.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const likeness = (other: string) => words.filter((word) => other.includes(word)).length;
  const near = ids
    .filter(likeness)
    .sort((a, b) => likeness(b) - likeness(a))
    .slice(0, 3);
  const hint = near.length > 0 ? `Did you mean ${near.join(", ")}? ` : "";
  return new WitnessError(
    `There is no check or clause "${id}".`,
    `${hint}"${NAME} list" names every check.`,
  );
}

/** Looks up a check (`area/name`) or a clause (`area.name`). */
export async function explain(
  id: string,
  { revision, specDir }: ExplainOptions = {},
): Promise<{ check: Explanation } | { clause: ClauseEntry }> {
  const check = listChecks({ revision }).find((entry) => entry.id === id);
  if (check) {
    const clause = quoted(check.clause, revision ?? check.revisions.at(-1), specDir);
    const { FAULTS } = await import("../checks/faults.ts");
    const faults = FAULTS.filter(({ trips }) => trips.includes(id)).map(({ name }) => name);
    faults.sort((a, b) => Number(b === id) - Number(a === id));
    return { check: { ...check, clause, faults } };
  }
  const clause = coverage({ revision }).clauses.find((entry) => entry.id === id);
  if (!clause) throw unknown(id, revision);
  return { clause: quoted(clause, revision ?? clause.revisions.at(-1), specDir) };
}
