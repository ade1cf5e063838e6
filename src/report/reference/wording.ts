/** Phrases that the terminal's reference and the generated pages share. */
import type { ClauseEntry, CoverageCount } from "../../engine/coverage.ts";
import { type Revision, REVISIONS, type Transport } from "../../spec/revisions.ts";

const TRANSPORT_NAMES = { http: "Streamable HTTP", sse: "HTTP+SSE", stdio: "stdio" };

export function spanText(revisions: readonly Revision[]): string {
  const [first] = revisions;
  const last = revisions.at(-1);
  if (!first || !last) return "none";
  if (revisions.length === REVISIONS.length) return "all";
  const unbroken = REVISIONS.indexOf(last) - REVISIONS.indexOf(first) === revisions.length - 1;
  return unbroken && revisions.length > 1 ? `${first} to ${last}` : revisions.join(", ");
}

export function transportsText(transports: readonly Transport[]): string {
  if (transports.length === Object.keys(TRANSPORT_NAMES).length) return "all";
  return transports.map((transport) => TRANSPORT_NAMES[transport]).join(", ");
}

/** Why a clause has no check. */
export function uncheckedText({ status, unseen }: ClauseEntry): string {
  if (unseen) return `Not seen. ${unseen}`;
  return status === "permitted" ? "Permitted." : "No check.";
}

export function countRows(counts: readonly CoverageCount[]): string[][] {
  return [
    ["Revision", "Level", "Clauses", "Checked", "Cannot be seen", "No check"],
    ...counts.map(({ revision, level, clauses, checked, unseen, open }) =>
      [revision, level, clauses, checked, unseen, open].map(String),
    ),
  ];
}

export const areaOfClause = ({ id }: ClauseEntry) => id.slice(0, id.indexOf("."));

/** The places of a clause in which `check` tries it, and those in which it does not. */
export function placesText({ places = [] }: ClauseEntry): string | undefined {
  const listed = (label: string, tried: boolean) => {
    const some = places.filter(({ checks }) => checks.length > 0 === tried);
    return some.length > 0 ? [`${label}: ${some.map(({ place }) => place).join(", ")}.`] : [];
  };
  return [...listed("Tried", true), ...listed("Not tried", false)].join(" ") || undefined;
}
