import { revisionsWith } from "../../../spec/revisions.ts";
import type { Activity } from "../../../engine/experiment.ts";
import { tourTasks } from "./lifetime.ts";
import * as trials from "./trials.ts";

export const tasksActivities: Activity[] = [
  { tour: "tasks", revisions: revisionsWith("tasks"), run: tourTasks },
  ...Object.values(trials),
];
