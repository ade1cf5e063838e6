import type { Area } from "../../engine/catalogue.ts";
import { requestsDeclared } from "./client-features.ts";
import { featuresDeclared, notificationsDeclared } from "./declared.ts";
import {
  completionsImplemented,
  loggingImplemented,
  promptsImplemented,
  resourcesImplemented,
  subscribeImplemented,
  templatesImplemented,
  toolsImplemented,
} from "./implemented.ts";

export const area: Area = {
  checks: [
    toolsImplemented,
    promptsImplemented,
    resourcesImplemented,
    templatesImplemented,
    subscribeImplemented,
    loggingImplemented,
    completionsImplemented,
    featuresDeclared,
    notificationsDeclared,
    requestsDeclared,
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
