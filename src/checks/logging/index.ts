import type { Area } from "../../engine/catalogue.ts";
import { loggingClauses } from "./clauses.ts";
import { invalidLevel } from "./invalid-level.ts";
import { levelRespected, loggingDeclared, noCredentials, requestScoped } from "./messages.ts";

export const area: Area = {
  clauses: [loggingClauses],
  checks: [invalidLevel, loggingDeclared, requestScoped, levelRespected, noCredentials],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
