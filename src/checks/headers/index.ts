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
import { acceptedIn } from "./recorded.ts";

export const area: Area = {
  clauses: [headerClauses],
  checks: [
    mismatchRefused,
    missingRefused,
    acceptedIn("nameBase64", nameDecoded),
    acceptedIn("plain", paramAccepted),
    acceptedIn("absent", paramAbsent),
    paramMismatchRefused,
    paramMissingRefused,
    acceptedIn("paramBase64", paramDecoded),
    paramCharacters,
    acceptedIn("fraction", asNumbers),
    acceptedIn("leadingZeros", leadingZeros),
  ],
  faults: () => import("./faults.ts"),
};
