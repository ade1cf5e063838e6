import type { Activity } from "../../engine/experiment.ts";
import { combinations } from "./combinations.ts";

export const exploreActivities: Activity[] = [combinations];
