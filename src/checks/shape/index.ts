import type { Area } from "../../engine/catalogue.ts";
import { schemaClauses } from "./clauses.ts";
import { serverShape } from "./server-messages.ts";

export const area: Area = {
  clauses: [schemaClauses],
  checks: [serverShape],
  faults: () => import("./faults.ts"),
};
