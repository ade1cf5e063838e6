import type { Activity } from "../../experiment.ts";

export const protocolActivities: Activity[] = [];
