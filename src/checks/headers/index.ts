import type { Area } from "../../engine/catalogue.ts";
import { headerClauses } from "./clauses.ts";
import {
  asNumbers,
  leadingZeros,
  paramAbsent,
  paramAccepted,
  paramCharacters,
  paramDecoded,
  paramMismatchRefused,
  paramMissingRefused,
} from "./param-headers.ts";
import { mismatchRefused, missingRefused, nameDecoded } from "./standard-headers.ts";

export const area: Area = {
  clauses: [headerClauses],
  checks: [
    mismatchRefused,
    missingRefused,
    nameDecoded,
    paramAccepted,
    paramAbsent,
    paramMismatchRefused,
    paramMissingRefused,
    paramDecoded,
    paramCharacters,
    asNumbers,
    leadingZeros,
  ],
  faults: () => import("./faults.ts"),
};
