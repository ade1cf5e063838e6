import type { Area } from "../../engine/catalogue.ts";
import { forBothSides } from "../../engine/rule.ts";
import { progressClauses } from "./clauses.ts";
import { increases, knownToken, tokensSound } from "./notifications.ts";

export const area: Area = {
  clauses: [progressClauses],
  checks: [...forBothSides(knownToken, increases, tokensSound)],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
