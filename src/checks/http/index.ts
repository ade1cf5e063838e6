import type { Area } from "../../engine/catalogue.ts";
import { answerType } from "./answer-type.ts";
import { httpClauses } from "./clauses.ts";
import { foreignOrigin } from "./foreign-origin.ts";
import { getStream } from "./get-stream.ts";
import { getAndDelete, lastEventIdIgnored, sessionIgnored } from "./modern-only.ts";
import { notificationAccepted } from "./notification-202.ts";
import { allowOn405, noRedirect, retryAfter, singleHeaders } from "./response-headers.ts";
import { rfcClauses } from "./rfc-clauses.ts";
import { burst } from "./throttling.ts";
import {
  acceptList,
  chunkedBody,
  contentTypeCase,
  contentTypeCharset,
  getStreamFirst,
  headerNameCase,
  headerOrder,
  unknownHeader,
} from "./variations.ts";
import { versionHeaderAssumed, versionHeaderRefused } from "./version-header.ts";

export const area: Area = {
  clauses: [httpClauses, rfcClauses],
  checks: [
    burst,
    headerNameCase,
    getStreamFirst,
    acceptList,
    contentTypeCharset,
    contentTypeCase,
    chunkedBody,
    headerOrder,
    unknownHeader,
    versionHeaderRefused,
    versionHeaderAssumed,
    getStream,
    getAndDelete,
    sessionIgnored,
    lastEventIdIgnored,
    foreignOrigin,
    answerType,
    singleHeaders,
    allowOn405,
    noRedirect,
    retryAfter,
    notificationAccepted,
  ],
  faults: () => import("./faults.ts"),
  freedoms: () => import("./freedoms.ts"),
};
