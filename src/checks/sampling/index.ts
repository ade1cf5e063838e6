import type { Area } from "../../engine/catalogue.ts";
import { samplingClauses } from "./clauses.ts";
import {
  samplingContext,
  samplingTools,
  toolResultsConform,
  toolResultsPaired,
} from "./requests.ts";

export const area: Area = {
  clauses: [samplingClauses],
  checks: [samplingTools, samplingContext, toolResultsPaired, toolResultsConform],
  faults: () => import("./faults.ts"),
};
