import type { Area } from "../../engine/catalogue.ts";
import { appClauses } from "./clauses.ts";
import { appHostClauses } from "./host-clauses.ts";
import { mimeTypesDeclared } from "./mime-types.ts";
import { policy } from "./policy.ts";
import { resourceContent, resourceExists, resourceType } from "./resource.ts";
import { toolLink, visibility } from "./tool-meta.ts";
import { capabilityChecked, contentKept, textFallback } from "./without-the-app.ts";

export const area: Area = {
  clauses: [appClauses, appHostClauses],
  checks: [
    toolLink,
    visibility,
    resourceExists,
    resourceType,
    resourceContent,
    policy,
    contentKept,
    textFallback,
    capabilityChecked,
    mimeTypesDeclared,
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
