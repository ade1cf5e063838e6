import type { Activity } from "../../experiment.ts";

export const authActivities: Activity[] = [];
