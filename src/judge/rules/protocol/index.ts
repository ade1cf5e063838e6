import type { Rule } from "../../../engine/rule.ts";
import { ownRequest, serverOnlyListen, silenceAfter } from "./cancellation.ts";
import { envelope, noBatchesSent } from "./envelope.ts";
import { eventIdsUnique, replayOwnStream } from "./event-ids.ts";
import { eventsHoldMessages, noEmptyEvents, primed, streamAnswered, unbuffered } from "./events.ts";
import { answerType, requestAnswered } from "./http-answers.ts";
import {
  allowOn405,
  noRedirect,
  retryAfter,
  sessionIdCharacters,
  sessionIdExposed,
  sessionIdUnguessable,
  singleHeaders,
} from "./http-headers.ts";
import { endpointEvent } from "./endpoint.ts";
import { usableIcons } from "./icons.ts";
import { noBlankLines, oneLine, onlyMessages, utf8 } from "./lines.ts";
import { extensionKeys, keyFormat, serverInfo, traceContext } from "./meta.ts";
import { errorCodes, missingCapabilityError, resultType } from "./outcomes.ts";
import { increases, knownToken, tokensSound } from "./progress.ts";
import { idEchoed, idNotReused, noStrayResponse } from "./responses.ts";
import { inputRequiredForm, onlyDeclared } from "./round-trips.ts";
import { getUnrelated, noBroadcast, noResponseOnGet, related } from "./routing.ts";
import { noServerRequests, serverWaits } from "./server-requests.ts";
import { acknowledgedFirst, closedGracefully, idCarried, onlyRequested } from "./subscriptions.ts";

const FOR_EITHER_SIDE = [
  envelope,
  idEchoed,
  noStrayResponse,
  utf8,
  onlyMessages,
  oneLine,
  keyFormat,
  extensionKeys,
  traceContext,
  knownToken,
  increases,
  tokensSound,
  ownRequest,
];

export const protocolRules: readonly Rule[] = [
  ...FOR_EITHER_SIDE.flatMap((rule) => [rule("server"), rule("client")]),
  requestAnswered,
  idNotReused,
  noBatchesSent,
  resultType,
  errorCodes,
  noServerRequests,
  serverWaits,
  serverInfo,
  missingCapabilityError,
  noBlankLines,
  usableIcons,
  answerType,
  singleHeaders,
  allowOn405,
  noRedirect,
  retryAfter,
  sessionIdCharacters,
  sessionIdUnguessable,
  sessionIdExposed,
  eventsHoldMessages,
  noEmptyEvents,
  primed,
  unbuffered,
  streamAnswered,
  noResponseOnGet,
  getUnrelated,
  related,
  noBroadcast,
  eventIdsUnique,
  replayOwnStream,
  endpointEvent,
  serverOnlyListen,
  silenceAfter,
  acknowledgedFirst,
  idCarried,
  onlyRequested,
  closedGracefully,
  inputRequiredForm,
  onlyDeclared,
];
