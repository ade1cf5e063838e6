import type { Area } from "../../engine/catalogue.ts";
import { dropsInvalidTools } from "./headers/invalid-tools.ts";
import { mirroredHeaders, paramHeaders, relistsOnMismatch } from "./headers/mirrored.ts";
import {
  acceptHeader,
  contentType,
  getAccept,
  postBody,
  postsToEndpoint,
  singleHeaders,
} from "./http/requests.ts";
import { waitsAfter429 } from "./http/throttling.ts";
import { versionHeader } from "./http/version-header.ts";
import { formAnswer, rootsAnnounced, toolChoice } from "./input/answers.ts";
import { answersDeclared, improperRequestRefused, someMode } from "./input/capabilities.ts";
import { fillsDefaults } from "./input/defaults.ts";
import { rootUris } from "./input/root-uris.ts";
import { rootClauses } from "./input/roots-clauses.ts";
import { roundTripRetry } from "./input/round-trips.ts";
import { servesElicitation, servesRoots, servesSampling } from "./input/serves.ts";
import { idsInFlight, noResponses, uniqueIds } from "./jsonrpc/ids.ts";
import { clientShape } from "./jsonrpc/message-shape.ts";
import {
  initializeAlone,
  initializedSent,
  initializeFirst,
  initializeNotCancelled,
  initializeParams,
  waitsForInitialize,
} from "./lifecycle/handshake.ts";
import { declaredCapabilities, negotiatedVersion } from "./lifecycle/negotiated.ts";
import { pingAnswered, pingResult, stringIds } from "./lifecycle/ping.ts";
import { closesInputFirst } from "./lifecycle/shutdown.ts";
import { cursorFollowed, cursorOpaque } from "./lists/cursors.ts";
import {
  promptsListChanged,
  resourcesListChanged,
  toolsListChanged,
} from "./lists/list-changed.ts";
import { clientLoginClauses } from "./login/clauses.ts";
import { loginChecks } from "./login/index.ts";
import { noLoop } from "./main-scenario.ts";
import { namesItself, requestMeta } from "./meta/request-meta.ts";
import { deletesSession } from "./sessions/delete.ts";
import { restartsAfter404, survivesSessionEnd } from "./sessions/session-end.ts";
import { sessionIdSent } from "./sessions/session-id.ts";
import { resumesClosedStream } from "./streams/closed-stream.ts";
import {
  noBlindResend,
  reissuesWithNewId,
  resumesByGet,
  retryRespected,
} from "./streams/resumption.ts";
import {
  acceptsUnknownFields,
  acceptsUnknownMembers,
  headerNameCase,
  readsJsonAnswers,
  readsSseAnswers,
  skipsComments,
  skipsPrimingEvents,
} from "./tolerance/answers.ts";
import { readsEventForms, readsLargeEvents, readsUnnamedEvents } from "./tolerance/events.ts";
import { asksForProgress, cancelsCalls } from "./tools/calls.ts";
import { leavesRemoteRefs, refusesUnsafeIcons } from "./tools/links.ts";
import { keepsSchemaKeywords } from "./tools/schema-keywords.ts";
import {
  probesFirst,
  remembersEra,
  retriesSupportedVersion,
  staysModern,
} from "./versions/eras.ts";
import { downgrades, fallsBack } from "./versions/fallback.ts";
import { refusesUnknownVersion } from "./versions/invented.ts";

export const area: Area = {
  clauses: [rootClauses, clientLoginClauses],
  checks: [
    toolsListChanged,
    promptsListChanged,
    resourcesListChanged,
    servesRoots,
    servesSampling,
    servesElicitation,
    pingAnswered,
    stringIds,
    asksForProgress,
    cancelsCalls,
    noLoop,
    readsJsonAnswers,
    readsSseAnswers,
    readsUnnamedEvents,
    readsEventForms,
    readsLargeEvents,
    skipsComments,
    skipsPrimingEvents,
    headerNameCase,
    acceptsUnknownFields,
    acceptsUnknownMembers,
    survivesSessionEnd,
    deletesSession,
    downgrades,
    fallsBack,
    dropsInvalidTools,
    waitsAfter429,
    resumesClosedStream,
    fillsDefaults,
    keepsSchemaKeywords,
    leavesRemoteRefs,
    refusesUnsafeIcons,
    refusesUnknownVersion,
    clientShape,
    rootUris,
    answersDeclared,
    improperRequestRefused,
    someMode,
    toolChoice,
    formAnswer,
    rootsAnnounced,
    cursorOpaque,
    cursorFollowed,
    ...loginChecks,
    initializeFirst,
    initializeParams,
    initializeAlone,
    waitsForInitialize,
    initializedSent,
    initializeNotCancelled,
    declaredCapabilities,
    negotiatedVersion,
    pingResult,
    uniqueIds,
    idsInFlight,
    noResponses,
    acceptHeader,
    getAccept,
    postBody,
    contentType,
    singleHeaders,
    postsToEndpoint,
    sessionIdSent,
    versionHeader,
    restartsAfter404,
    closesInputFirst,
    retryRespected,
    resumesByGet,
    reissuesWithNewId,
    noBlindResend,
    requestMeta,
    namesItself,
    mirroredHeaders,
    paramHeaders,
    relistsOnMismatch,
    retriesSupportedVersion,
    staysModern,
    probesFirst,
    remembersEra,
    roundTripRetry,
  ],
};
