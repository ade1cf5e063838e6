import type { Activity } from "../../../engine/experiment.ts";
import { byHandExperiments } from "./by-hand.ts";
import { errorActivities } from "./errors.ts";
import { malformedExperiments } from "./malformed.ts";
import { mirroredExperiments } from "./mirrored.ts";
import { modernOnlyExperiments } from "./modern-only.ts";
import { negotiationExperiments } from "./negotiation.ts";
import { foreignOrigin } from "./origin.ts";
import { paramHeaderExperiments } from "./param-headers.ts";
import { sessionExperiments } from "./sessions.ts";
import { variationExperiments } from "./variations.ts";

export const coreActivities: Activity[] = [
  ...byHandExperiments,
  ...variationExperiments,
  ...errorActivities,
  ...negotiationExperiments,
  ...sessionExperiments,
  ...modernOnlyExperiments,
  ...mirroredExperiments,
  ...paramHeaderExperiments,
  foreignOrigin,
  ...malformedExperiments,
];
