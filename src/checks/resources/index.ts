import type { Area } from "../../engine/catalogue.ts";
import { resourceClauses } from "./clauses.ts";
import { invalidUri, resourceNotFound } from "./refusals.ts";
import { updatesSubscribed } from "./updates-subscribed.ts";
import { resourceUris, uriTemplates } from "./uri-syntax.ts";

export const area: Area = {
  clauses: [resourceClauses],
  checks: [resourceNotFound, invalidUri, resourceUris, uriTemplates, updatesSubscribed],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
