import type { Activity } from "../../../engine/experiment.ts";
import { slips } from "./arguments.ts";
import { implemented } from "./implemented.ts";
import { lists } from "./lists.ts";
import { refusals } from "./refusals.ts";
import { sameForAll } from "./same-for-all.ts";
import { tours } from "./tours.ts";

export const featuresActivities: Activity[] = [
  ...tours,
  ...implemented,
  ...lists,
  sameForAll,
  ...refusals,
  ...slips,
];
