import type { Area } from "../../engine/catalogue.ts";
import { hostRules } from "./rules.ts";

export const area: Area = { checks: hostRules, faults: () => import("./faults.ts") };
