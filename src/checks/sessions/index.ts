import type { Area } from "../../engine/catalogue.ts";
import { sessionClauses } from "./clauses.ts";
import { endedGets404 } from "./ended-gets-404.ts";
import { sessionIdCharacters, sessionIdExposed, sessionIdUnguessable } from "./issued-ids.ts";
import { missingId, unknownId } from "./wrong-ids.ts";

export const area: Area = {
  clauses: [sessionClauses],
  checks: [
    missingId,
    endedGets404,
    unknownId,
    sessionIdCharacters,
    sessionIdUnguessable,
    sessionIdExposed,
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
