import type { Activity } from "../../../engine/experiment.ts";
import { burst } from "./burst.ts";
import * as issuer from "./issuer.ts";
import * as refusals from "./refusals.ts";
import * as resource from "./resource.ts";

export const authActivities: Activity[] = [
  ...[refusals, resource, issuer].flatMap((file) => Object.values<Activity>(file)),
  burst,
];
