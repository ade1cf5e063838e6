import type { Activity } from "../../../engine/experiment.ts";
import { delivery } from "./delivery.ts";
import { idle } from "./idle.ts";

export const streamsActivities: Activity[] = [delivery, idle];
