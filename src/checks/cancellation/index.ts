import type { Area } from "../../engine/catalogue.ts";
import { forBothSides } from "../../engine/rule.ts";
import { cancellationClauses } from "./clauses.ts";
import { ownRequest, serverOnlyListen, silenceAfter } from "./notifications.ts";
import { strayCancellation } from "./stray-ignored.ts";

export const area: Area = {
  clauses: [cancellationClauses],
  checks: [strayCancellation, serverOnlyListen, silenceAfter, ...forBothSides(ownRequest)],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
