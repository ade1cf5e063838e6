import type { Activity } from "../../experiment.ts";
import { byHandExperiments } from "./by-hand.ts";
import { variationExperiments } from "./variations.ts";

export const coreActivities: Activity[] = [...byHandExperiments, ...variationExperiments];
