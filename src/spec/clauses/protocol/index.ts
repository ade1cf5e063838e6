import type { Clause } from "../../clause.ts";
import { cancellationClauses } from "./cancellation.ts";
import { generalClauses } from "./general.ts";
import { headerClauses } from "./headers.ts";
import { httpClauses } from "./http.ts";
import { iconClauses } from "./icons.ts";
import { jsonSchemaClauses } from "./json-schema.ts";
import { jsonrpcClauses } from "./jsonrpc.ts";
import { lifecycleClauses } from "./lifecycle.ts";
import { metaClauses } from "./meta.ts";
import { progressClauses } from "./progress.ts";
import { rfcClauses } from "./rfc.ts";
import { roundTripClauses } from "./round-trips.ts";
import { sessionClauses } from "./sessions.ts";
import { stdioClauses } from "./stdio.ts";
import { streamClauses } from "./streams.ts";
import { subscriptionClauses } from "./subscriptions.ts";
import { versioningClauses } from "./versioning.ts";

export const protocolAreas: readonly Record<string, Clause>[] = [
  cancellationClauses,
  generalClauses,
  headerClauses,
  httpClauses,
  iconClauses,
  jsonSchemaClauses,
  jsonrpcClauses,
  lifecycleClauses,
  metaClauses,
  progressClauses,
  rfcClauses,
  roundTripClauses,
  sessionClauses,
  stdioClauses,
  streamClauses,
  subscriptionClauses,
  versioningClauses,
];
