import type { Activity } from "../experiment.ts";
import { combinations } from "./combinations.ts";

export const exploreActivities: Activity[] = [combinations];
