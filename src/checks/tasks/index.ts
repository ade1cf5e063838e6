import type { Area } from "../../engine/catalogue.ts";
import { forBothSides } from "../../engine/rule.ts";
import { taskClauses } from "./clauses.ts";
import { created, fields, ids } from "./creation.ts";
import { withHistory } from "./history.ts";
import { asked, cancelledByRequest, cursors, polling } from "./requests.ts";
import { cancellation, progressStops, related, results, statuses } from "./statuses.ts";
import {
  forbiddenRefused,
  invalidCursor,
  listed,
  paramDecides,
  requiredRefused,
  undeclaredIgnored,
  unknownId,
} from "./trials.ts";

export const area: Area = {
  clauses: [taskClauses],
  checks: [
    ...[
      ...forBothSides(
        asked,
        statuses,
        cancellation,
        results,
        related,
        progressStops,
        created,
        ids,
        fields,
      ),
      cancelledByRequest("client"),
      polling("client"),
      cursors("client"),
    ].map(withHistory),
    unknownId,
    invalidCursor,
    listed,
    paramDecides,
    requiredRefused,
    forbiddenRefused,
    undeclaredIgnored,
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
