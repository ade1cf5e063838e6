import type { Activity } from "../../experiment.ts";
import { delivery } from "./delivery.ts";
import { idle } from "./idle.ts";

export const streamsActivities: Activity[] = [delivery, idle];
