import type { Area } from "../../engine/catalogue.ts";
import { iconClauses } from "./clauses.ts";
import { usableIcons } from "./usable-scheme.ts";

export const area: Area = {
  clauses: [iconClauses],
  checks: [usableIcons],
  faults: () => import("./faults.ts"),
};
