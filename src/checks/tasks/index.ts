import type { Area } from "../../engine/catalogue.ts";
import { forBothSides } from "../../engine/rule.ts";
import { taskClauses } from "./clauses.ts";
import { created, fields, ids } from "./creation.ts";
import { taskExtensionClauses } from "./extension/clauses.ts";
import {
  declarationRequired,
  declarationRequiredToListen,
  declaredEachTime,
  requiredError,
} from "./extension/declaration.ts";
import { followsTask } from "./extension/following.ts";
import { answeredOnce, inputDeclared, inputKeys } from "./extension/input.ts";
import {
  acknowledged,
  onlyIfDeclared,
  resultTypes,
  shape,
  toolErrorCompletes,
} from "./extension/results.ts";
import { durable, kept } from "./extension/retention.ts";
import { routingHeader, strayResponseIgnored } from "./extension/trials.ts";
import { withHistory } from "./history.ts";
import { withExtension } from "./messages.ts";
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
  clauses: [taskClauses, taskExtensionClauses],
  checks: [
    ...[
      ...forBothSides(asked, cancellation, results, related, progressStops, created),
      ...[statuses, ids, fields].flatMap((make) => [withExtension(make("server")), make("client")]),
      withExtension(cancelledByRequest("client")),
      withExtension(polling("client")),
      cursors("client"),
      onlyIfDeclared,
      resultTypes,
      shape,
      toolErrorCompletes,
      acknowledged,
      durable,
      kept,
      inputKeys,
      inputDeclared,
      answeredOnce,
      declaredEachTime,
    ].map(withHistory),
    unknownId,
    invalidCursor,
    listed,
    paramDecides,
    requiredRefused,
    forbiddenRefused,
    undeclaredIgnored,
    declarationRequired,
    declarationRequiredToListen,
    requiredError,
    strayResponseIgnored,
    routingHeader,
    followsTask,
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
