import type { Area } from "../../engine/catalogue.ts";
import { forBothSides } from "../../engine/rule.ts";
import { batchReceived } from "./batch-received.ts";
import { byHand } from "./by-hand.ts";
import { jsonrpcClauses } from "./clauses.ts";
import { envelope, noBatchesSent } from "./envelope.ts";
import { errorCodes } from "./error-codes.ts";
import { generalClauses } from "./general-clauses.ts";
import { idsPerClient } from "./ids-per-client.ts";
import { keepsAnswering } from "./keeps-answering.ts";
import { malformedRefused, malformedSurvived } from "./malformed.ts";
import { noServerRequests } from "./no-server-requests.ts";
import { overlappingRequests } from "./overlapping-requests.ts";
import { requestAnswered } from "./request-answered.ts";
import { idEchoed, idNotReused, noStrayResponse } from "./response-ids.ts";
import { resultType } from "./result-type.ts";
import { unknownMethod } from "./unknown-method.ts";
import { utf8 } from "./utf-8.ts";
import { anySpelling, idTypes, paramsOptional, unknownParam } from "./variations.ts";

export const area: Area = {
  clauses: [jsonrpcClauses, generalClauses],
  checks: [
    batchReceived,
    byHand,
    idTypes,
    unknownParam,
    paramsOptional,
    anySpelling,
    unknownMethod,
    overlappingRequests,
    malformedSurvived,
    malformedRefused,
    keepsAnswering,
    idsPerClient,
    requestAnswered,
    idNotReused,
    noBatchesSent,
    resultType,
    errorCodes,
    noServerRequests,
    ...forBothSides(envelope, idEchoed, noStrayResponse, utf8),
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
