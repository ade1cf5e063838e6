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
import { serving } from "./recorded.ts";

export const area: Area = {
  checks: [
    serving(toolsImplemented, "tools", "tools/list"),
    serving(promptsImplemented, "prompts", "prompts/list"),
    serving(resourcesImplemented, "resources", "resources/list"),
    serving(templatesImplemented, "resources", "resources/templates/list"),
    serving(
      subscribeImplemented,
      "resources.subscribe",
      "resources/subscribe",
      "resources/unsubscribe",
    ),
    serving(loggingImplemented, "logging", "logging/setLevel"),
    serving(completionsImplemented, "completions", "completion/complete"),
    featuresDeclared,
    notificationsDeclared,
    requestsDeclared,
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
