import type { Rule } from "../../../engine/rule.ts";
import { capabilityRules } from "./capabilities.ts";
import { clientAnswerRules } from "./client-answers.ts";
import { clientCapabilityRules } from "./client-capabilities.ts";
import { clientCursorRules } from "./client-cursors.ts";
import { elicitationRules } from "./elicitation.ts";
import { changeAnnounced } from "./list-changes.ts";
import { listRules } from "./lists.ts";
import { loggingRules } from "./logging.ts";
import { samplingRules } from "./sampling.ts";
import { shapeRules } from "./shapes.ts";
import { toolDefinitionRules } from "./tool-definitions.ts";
import { toolResultRules } from "./tool-results.ts";
import { toolSchemaRules } from "./tool-schemas.ts";

export const featuresRules: Rule[] = [
  ...shapeRules,
  ...capabilityRules,
  ...toolSchemaRules,
  ...toolDefinitionRules,
  ...toolResultRules,
  ...listRules,
  changeAnnounced,
  ...loggingRules,
  ...samplingRules,
  ...elicitationRules,
  ...clientCapabilityRules,
  ...clientAnswerRules,
  ...clientCursorRules,
];
