import type { Area } from "../../engine/catalogue.ts";
import { promptClauses } from "./clauses.ts";
import { missingArgument, unknownPrompt } from "./refusals.ts";

export const area: Area = {
  clauses: [promptClauses],
  checks: [unknownPrompt, missingArgument],
  faults: () => import("./faults.ts"),
};
