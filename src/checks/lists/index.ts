import type { Area } from "../../engine/catalogue.ts";
import { changeAnnounced } from "./change-announced.ts";
import { sameForAll } from "./same-for-all.ts";
import { uniqueEntries } from "./unique-entries.ts";

export const area: Area = {
  checks: [sameForAll, uniqueEntries, changeAnnounced],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
