import type { Activity } from "../../experiment.ts";

export const coreActivities: Activity[] = [];
