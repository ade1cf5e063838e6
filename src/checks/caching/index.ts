import type { Area } from "../../engine/catalogue.ts";
import { cachingClauses } from "./clauses.ts";
import { cacheHints } from "./hints.ts";
import { oneScope } from "./one-scope.ts";

export const area: Area = {
  clauses: [cachingClauses],
  checks: [cacheHints, oneScope],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
