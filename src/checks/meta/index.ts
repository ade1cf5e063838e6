import type { Area } from "../../engine/catalogue.ts";
import { forBothSides } from "../../engine/rule.ts";
import { metaClauses } from "./clauses.ts";
import { keyFormat } from "./keys.ts";
import { missingCapabilityError } from "./missing-capability-error.ts";
import { missingField } from "./missing-field.ts";
import { serverInfo } from "./server-info.ts";
import { anyRequestFirst, cursorPortable } from "./statelessness.ts";
import { traceContext } from "./trace-context.ts";
import { clientInfoOptional, vendorKey } from "./variations.ts";

export const area: Area = {
  clauses: [metaClauses],
  checks: [
    anyRequestFirst,
    cursorPortable,
    vendorKey,
    clientInfoOptional,
    missingField,
    serverInfo,
    missingCapabilityError,
    ...forBothSides(keyFormat, traceContext),
  ],
  faults: () => import("./faults.ts"),
};
