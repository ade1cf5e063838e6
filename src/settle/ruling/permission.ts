/** What the documents can say of a difference. */
import { CHECKS } from "../../checks/index.ts";
import { appliesTo, type Ceiling, type Check } from "../../engine/check.ts";
import type { Party } from "../../results/result.ts";
import { settleChecks } from "../../checks/settle/rulings.ts";
import type { Clause } from "../../spec/clause.ts";
import type { Revision } from "../../spec/revisions.ts";

/** A clause lets the client differ so, and the server has to accept it. */
export interface Permitted {
  kind: "permitted";
  check: Check;
  clause?: Clause;
  atMost?: Ceiling;
}

export type Permission =
  | Permitted
  /** The server may refuse it. */
  | { kind: "refusable"; why: string; clause?: Clause }
  /** The client had to do otherwise, though no rule sees that in a replay. */
  | { kind: "owed"; check: Check; clause: Clause }
  | { kind: "silent" };

export const SILENT: Permission = { kind: "silent" };
export const served = (atMost?: Ceiling, clause?: Clause): Permitted => ({
  kind: "permitted",
  check: settleChecks.served,
  atMost,
  clause,
});
export const refusable = (why: string, clause?: Clause): Permission => ({
  kind: "refusable",
  why,
  clause,
});

/** The check that rests on a clause, so that `explain` and the ledger know the result. */
function checkOn(clause: Clause, party: Party, revision: Revision): Check | undefined {
  return CHECKS.find(
    (check) =>
      check.party === party && [check.clause].flat().includes(clause) && appliesTo(check, revision),
  );
}

/** What a variation or an experiment shows that a server has to accept, in a revision that has it. */
export function permittedBy(check: Check, revision: Revision): Permission {
  return appliesTo(check, revision) ? { kind: "permitted", check } : SILENT;
}

export function owed(clause: Clause, revision: Revision): Permission {
  const check = checkOn(clause, "client", revision);
  return check ? { kind: "owed", check, clause } : SILENT;
}

export function onClause(clause: Clause, revision: Revision, atMost?: Ceiling): Permitted {
  return {
    kind: "permitted",
    check: checkOn(clause, "server", revision) ?? settleChecks.served,
    clause,
    atMost,
  };
}
