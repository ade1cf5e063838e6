import type { Area } from "../../engine/catalogue.ts";
import { completionLimit } from "./at-most-100.ts";
import { completionClauses } from "./clauses.ts";
import { incompleteCompletion, undeclaredCompletion, unknownCompletion } from "./refusals.ts";

export const area: Area = {
  clauses: [completionClauses],
  checks: [unknownCompletion, incompleteCompletion, undeclaredCompletion, completionLimit],
  faults: () => import("./faults.ts"),
};
