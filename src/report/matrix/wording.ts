/** What every format of a matrix says. None of it is escaped yet. */
import { plural, type Standing } from "../outline.ts";
import type { Cell, Matrix, Pair, Role, Subject } from "./format.ts";

export const LEGEND =
  "A count such as 3/3 gives the attempts that went as the cell says, of those made. " +
  '"Not tested" and "inconclusive" are no evidence against anyone.';

export const BRIEF = "Checks that nobody fell short in are left out; --all lists them.";

export function toneOf({ value, verdict }: Cell): Standing {
  if (value === "yes") return "pass";
  if (value === "not tested") return "skip";
  if (value === "inconclusive") return value;
  return verdict === "fail" || verdict === "warn" ? verdict : "advisory";
}

export function cellText({ value, attempts: { made, failed } }: Cell): string {
  if (made === 0) return value;
  if (value === "mixed") return `mixed, no ${failed}/${made}`;
  if (value === "inconclusive") return `${value} (${made})`;
  // A "no" need not be a fault, and then no attempt has failed.
  return `${value} ${value === "no" ? failed || made : made - failed || made}/${made}`;
}

/** What qualifies a cell's value. */
export function remarkOn({ declared, onlyIn }: Cell): string | undefined {
  if (declared !== undefined) return declared ? "declared" : "not declared";
  return onlyIn && `in ${onlyIn[0]}${onlyIn.length > 1 ? ` +${onlyIn.length - 1}` : ""}`;
}

export function provenanceOf({ dates, method, conditions, reports }: Subject): string {
  const days = dates.length > 1 ? `${dates[0]} to ${dates.at(-1)}` : dates[0];
  const given = conditions.length > 0 && `given ${conditions.join("; ")}`;
  return [method, days, reports > 1 && `${reports} reports`, given].filter(Boolean).join(" · ");
}

export const wireOf = ({ transport, revisions }: Subject) =>
  [transport, revisions.join(", ")].filter(Boolean).join(" · ");

export function tablesOf(matrix: Matrix) {
  return (["client", "server"] satisfies Role[]).flatMap((role) => {
    const subjects = matrix.subjects.filter((subject) => subject.role === role);
    if (subjects.length === 0) return [];
    const witnesses = matrix.witnesses.filter((witness) => witness.role === role);
    return {
      title: `${plural(subjects.length, role)}, ${plural(witnesses.length, "witness", "witnesses")}`,
      subjects,
      rows: matrix.rows.filter((row) => row.role === role),
      shared: witnesses
        .filter(({ subjects, sdk }) => sdk && subjects.length > 1)
        .map(
          ({ subjects, sdk }) =>
            `${subjects.join(", ")} share the ${sdk}, and count as one witness.`,
        ),
    };
  });
}

export const OUTLOOKS = {
  "will fail": "fail",
  "may fail": "warn",
  unknown: "inconclusive",
} as const;

export function pairTitle({ subjects }: Matrix, { client, server }: Pair): string {
  const name = (key: string) => `${subjects.find((subject) => subject.key === key)?.name} (${key})`;
  return `${name(client)} with ${name(server)}`;
}

export function pairText({ eras, troubles }: Pair): string {
  const spoken = eras.length > 1 ? "both eras, and will use the modern one" : `the ${eras[0]} era`;
  const shared = eras.length > 0 ? `They share ${spoken}.` : "";
  return `${shared} ${troubles.length === 0 ? "Nothing in the two reports points to a failure." : ""}`.trim();
}
