import type { Area } from "../../engine/catalogue.ts";
import { inputValidated, misspeltArgument } from "./arguments.ts";
import { toolClauses } from "./clauses.ts";
import { headerAnnotations, headerSecrets, toolNames } from "./definitions.ts";
import { jsonSchemaClauses } from "./json-schema-clauses.ts";
import {
  embeddedResources,
  structuredAsText,
  structuredContent,
  structuredPortable,
} from "./results.ts";
import {
  booleanProperty,
  references,
  rootCombinator,
  schemaDialect,
  schemasValid,
} from "./schemas.ts";
import { stableOrder } from "./stable-order.ts";

export const area: Area = {
  clauses: [toolClauses, jsonSchemaClauses],
  checks: [
    stableOrder,
    inputValidated,
    misspeltArgument,
    schemasValid,
    schemaDialect,
    rootCombinator,
    booleanProperty,
    references,
    toolNames,
    headerAnnotations,
    headerSecrets,
    structuredContent,
    structuredPortable,
    structuredAsText,
    embeddedResources,
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
