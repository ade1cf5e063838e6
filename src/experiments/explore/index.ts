import type { Activity } from "../experiment.ts";

export const exploreActivities: Activity[] = [];
