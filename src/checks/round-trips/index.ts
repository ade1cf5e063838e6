import type { Area } from "../../engine/catalogue.ts";
import { roundTripClauses } from "./clauses.ts";
import { inputRequiredForm, onlyDeclared } from "./input-required.ts";
import { extraResponseIgnored, responsesValidated, stateDistrusted } from "./retries.ts";

export const area: Area = {
  clauses: [roundTripClauses],
  checks: [
    extraResponseIgnored,
    responsesValidated,
    stateDistrusted,
    inputRequiredForm,
    onlyDeclared,
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
