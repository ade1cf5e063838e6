import type { Area } from "../../engine/catalogue.ts";
import { combinations } from "./combinations.ts";

export const area: Area = {
  checks: [combinations],
  faults: () => import("./faults.ts"),
};
