import type { Activity } from "../../experiment.ts";

export const featuresActivities: Activity[] = [];
