import type { Activity } from "../../experiment.ts";

export const tasksActivities: Activity[] = [];
