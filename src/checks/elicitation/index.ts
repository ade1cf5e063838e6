import type { Area } from "../../engine/catalogue.ts";
import { elicitationClauses } from "./clauses.ts";
import { flatForms, noSecretsInForms } from "./forms.ts";
import { modeDeclared } from "./mode-declared.ts";
import { refusalHandled } from "./refusal-handled.ts";
import {
  completionId,
  elicitationUrls,
  requiredError,
  urlHttps,
  urlWithoutSecrets,
} from "./urls.ts";

export const area: Area = {
  clauses: [elicitationClauses],
  checks: [
    flatForms,
    elicitationUrls,
    modeDeclared,
    noSecretsInForms,
    urlHttps,
    urlWithoutSecrets,
    requiredError,
    completionId,
    refusalHandled,
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
