import type { Clause } from "../../clause.ts";
import { cachingClauses } from "./caching.ts";
import { completionClauses } from "./completion.ts";
import { elicitationClauses } from "./elicitation.ts";
import { loggingClauses } from "./logging.ts";
import { paginationClauses } from "./pagination.ts";
import { promptClauses } from "./prompts.ts";
import { resourceClauses } from "./resources.ts";
import { rootClauses } from "./roots.ts";
import { samplingClauses } from "./sampling.ts";
import { schemaClauses } from "./schema.ts";
import { toolClauses } from "./tools.ts";

export const featuresAreas: readonly Record<string, Clause>[] = [
  schemaClauses,
  toolClauses,
  promptClauses,
  resourceClauses,
  cachingClauses,
  paginationClauses,
  completionClauses,
  loggingClauses,
  samplingClauses,
  rootClauses,
  elicitationClauses,
];
