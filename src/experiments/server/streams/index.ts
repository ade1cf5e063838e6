import type { Activity } from "../../experiment.ts";

export const streamsActivities: Activity[] = [];
