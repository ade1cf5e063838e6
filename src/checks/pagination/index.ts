import type { Area } from "../../engine/catalogue.ts";
import { paginationClauses } from "./clauses.ts";
import { invalidCursor, stableCursor } from "./given-cursor.ts";
import { cursorAdvances, emptyCursor } from "./next-cursor.ts";

export const area: Area = {
  clauses: [paginationClauses],
  checks: [invalidCursor, stableCursor, cursorAdvances, emptyCursor],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
