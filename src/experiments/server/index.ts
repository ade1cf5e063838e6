import type { Activity } from "../../engine/experiment.ts";
import { exploreActivities } from "../explore/index.ts";
import { authActivities } from "./auth/index.ts";
import { coreActivities } from "./core/index.ts";
import { featuresActivities } from "./features/index.ts";
import { protocolActivities } from "./protocol/index.ts";
import { streamsActivities } from "./streams/index.ts";
import { tasksActivities } from "./tasks/index.ts";

/** Everything that `check` does to a server, in the order in which it starts. */
export const ACTIVITIES: readonly Activity[] = [
  ...featuresActivities,
  ...protocolActivities,
  ...tasksActivities,
  ...authActivities,
  ...coreActivities,
  ...exploreActivities,
  ...streamsActivities,
];
