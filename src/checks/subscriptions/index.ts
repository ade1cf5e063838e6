import type { Area } from "../../engine/catalogue.ts";
import { subscriptionClauses } from "./clauses.ts";
import { listenServed } from "./listen-served.ts";
import { acknowledgedFirst, closedGracefully, idCarried, onlyRequested } from "./notifications.ts";

export const area: Area = {
  clauses: [subscriptionClauses],
  checks: [listenServed, acknowledgedFirst, idCarried, onlyRequested, closedGracefully],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
