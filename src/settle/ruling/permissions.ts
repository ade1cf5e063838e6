/** What the documents say of a difference, in a session where the client breaks no rule. */
import { refusalIn } from "../../capture/refusals.ts";
import {
  promptsImplemented,
  resourcesImplemented,
  templatesImplemented,
  toolsImplemented,
} from "../../checks/capabilities/implemented.ts";
import * as http from "../../checks/http/variations.ts";
import * as jsonrpc from "../../checks/jsonrpc/variations.ts";
import { pause, unknownCapability } from "../../checks/lifecycle/variations.ts";
import { clientInfoOptional, vendorKey } from "../../checks/meta/variations.ts";
import { joinedMessages, splitMessage } from "../../checks/stdio/variations.ts";
import { appliesTo, type Check } from "../../engine/check.ts";
import { httpClauses } from "../../checks/http/clauses.ts";
import { jsonrpcClauses } from "../../checks/jsonrpc/clauses.ts";
import { lifecycleClauses } from "../../checks/lifecycle/clauses.ts";
import { metaClauses } from "../../checks/meta/clauses.ts";
import { sessionClauses } from "../../checks/sessions/clauses.ts";
import { versioningClauses } from "../../checks/versioning/clauses.ts";
import { ERROR, MEDIA, META, MODERN_ERRORS } from "../../spec/names.ts";
import { eraOf, type Revision } from "../../spec/revisions.ts";
import { acceptedTypes, header, headerValues } from "../../wire/headers.ts";
import { at } from "../../wire/json.ts";
import type { Background, ReducedFailure } from "../reduce/reduction.ts";
import type { Difference } from "../reduce/difference.ts";
import {
  onClause,
  owed,
  refusable,
  served,
  SILENT,
  permittedBy,
  type Permission,
} from "./permission.ts";
import { DISCOVER, INITIALIZE, INITIALIZED, methodOf, type Step } from "../../script/step.ts";
import type { Symptom } from "../outcome/symptom.ts";
import { exchangesOf } from "./evidence.ts";
import { capabilitiesIn } from "../read/turns.ts";
import { taskExtensionClauses } from "../../checks/tasks/extension/clauses.ts";

/** Headers that ask something of a server, which it is free to turn down. */
const DEMANDING =
  /^(content-encoding|expect|upgrade|range|te|if-.*|last-event-id|content-(md5|digest|range))$/;
/** Headers by which servers decide whom to serve. */
const IDENTIFYING = /^(user-agent|referer|from|forwarded|x-forwarded-.*|x-real-ip|sec-.*)$/;
const IMPLEMENTED = new Map([
  ["tools", toolsImplemented],
  ["prompts", promptsImplemented],
  ["resources", resourcesImplemented],
  ["resources/templates", templatesImplemented],
]);
const TO_ACCEPT: Record<string, string[]> = { POST: [MEDIA.json, MEDIA.sse], GET: [MEDIA.sse] };

/** MCP has the client list each type, which a wildcard does not do. */
const listsItsTypes = ({ verb, headers }: Step) =>
  (TO_ACCEPT[verb] ?? []).every((type) => acceptedTypes(headers).includes(type));

export function permissionFor(
  difference: Difference,
  cause: ReducedFailure,
  background: Background,
): Permission {
  const { revision } = background;
  const varied = (check: Check) => permittedBy(check, revision);
  const { status, code } = cause.symptom;
  if ([413, 414, 431].includes(status ?? 0))
    return refusable("A server may limit the size of a request.");
  switch (difference.kind) {
    case "header-case":
      return varied(http.headerNameCase);
    case "header-order":
      return varied(http.headerOrder);
    case "header-added":
    case "header-missing":
    case "header-value":
      return ofHeader(difference, cause, revision);
    case "chunked":
      return varied(http.chunkedBody);
    case "id":
      return varied(jsonrpc.idTypes);
    case "spelling":
    case "key-order":
      return varied(jsonrpc.anySpelling);
    case "member-added":
    case "member-missing":
    case "member-value":
      return ofMember(difference, cause.symptom, revision);
    case "body":
      return jsonrpcClauses.batchesReceived.sources[revision] &&
        cause.trial.turns.at(-1)?.sent.length
        ? onClause(jsonrpcClauses.batchesReceived, revision)
        : SILENT;
    case "step-added":
      return ofAddedStep(difference, cause.symptom, revision);
    case "step-missing": {
      if (eraOf(revision) === "modern")
        return onClause(versioningClauses.discoverNotNeeded, revision);
      const clause =
        difference.subject === INITIALIZED
          ? lifecycleClauses.initializedSent
          : lifecycleClauses.initializeFirst;
      return owed(clause, revision);
    }
    case "pause":
      return status === 404 && code !== ERROR.methodNotFound
        ? refusable(
            "A server may end a session at any time, and says so with 404.",
            sessionClauses.mayEnd,
          )
        : varied(pause);
    case "split-write":
      return varied(splitMessage);
    case "joined-write":
      return varied(joinedMessages);
    case "request":
      return ofRequest(cause, background);
    case "early":
    case "line-ending":
    case "member-repeated":
      return SILENT;
  }
}

function ofHeader(
  { kind, subject = "" }: Difference,
  { symptom, trial }: ReducedFailure,
  revision: Revision,
): Permission {
  const guards = symptom.status === 401 || symptom.status === 403;
  if (subject === "origin")
    return refusable(
      "A server has to check `Origin`, and chooses which to allow.",
      httpClauses.originValidated,
    );
  if (subject === "authorization" && kind === "header-missing")
    return refusable("The server needs credentials, and the client sent none.");
  if (subject === "mcp-protocol-version" && kind !== "header-missing" && symptom.status === 400) {
    return refusable(
      "A server refuses a version that it does not speak.",
      httpClauses.versionHeaderRefused,
    );
  }
  if (subject === "mcp-session-id" && kind !== "header-added")
    return owed(sessionClauses.idSent, revision);
  if (kind === "header-added") {
    if (guards && IDENTIFYING.test(subject))
      return refusable("A server may choose whom it serves.");
    return DEMANDING.test(subject) || subject === "mcp-session-id"
      ? SILENT
      : permittedBy(http.unknownHeader, revision);
  }
  if (kind === "header-missing") return SILENT;
  const { headers = [] } = trial.turns.at(-1)?.step ?? {};
  if (subject === "accept") {
    return trial.turns.every(({ step }) => listsItsTypes(step))
      ? permittedBy(http.acceptList, revision)
      : refusable("A server may insist that `Accept` lists the types that it answers in.");
  }
  if (subject === "authorization" || subject === "connection") return served("warn");
  const type = header(headers, "content-type") ?? "";
  if (subject !== "content-type" || headerValues(headers, subject).length > 1) return SILENT;
  if (/^application\/json\s*;/.test(type)) return permittedBy(http.contentTypeCharset, revision);
  return /^application\/json\s*(;|$)/i.test(type)
    ? permittedBy(http.contentTypeCase, revision)
    : SILENT;
}

function ofMember(
  { kind, path = [] }: Difference,
  symptom: Symptom,
  revision: Revision,
): Permission {
  const [top, member, key] = path;
  const named = member === "_meta" ? key : member;
  if (top !== "params") return SILENT;
  if (named === "protocolVersion") {
    return onClause(
      lifecycleClauses.versionOffered,
      revision,
      symptom.code === undefined ? undefined : "warn",
    );
  }
  if (named === META.version) {
    return symptom.code === ERROR.unsupportedVersion
      ? refusable(
          "The server does not speak that version, and lists those that it does.",
          versioningClauses.unsupportedVersion,
        )
      : SILENT;
  }
  if (member === "arguments") return ofContent(symptom);
  if (named === META.clientCapabilities && symptom.code === ERROR.missingCapability) {
    if (kind !== "member-added") return owed(taskExtensionClauses.declaredEachTime, revision);
  }
  if (kind === "member-missing") {
    if (path.length === 1) return permittedBy(jsonrpc.paramsOptional, revision);
    return named === META.clientInfo && path.length === 3
      ? permittedBy(clientInfoOptional, revision)
      : SILENT;
  }
  if (named === "capabilities" || named === META.clientCapabilities)
    return permittedBy(unknownCapability, revision);
  if (named === "clientInfo" || named === META.clientInfo) {
    return kind === "member-value"
      ? served("warn", metaClauses.identityNotActedOn)
      : permittedBy(jsonrpc.unknownParam, revision);
  }
  if (member === "_meta")
    return kind === "member-added" && named !== META.logLevel
      ? permittedBy(vendorKey, revision)
      : SILENT;
  const isHandle = ["cursor", "requestState", "inputResponses", "task"].includes(String(member));
  return kind === "member-added" && !isHandle
    ? permittedBy(jsonrpc.unknownParam, revision)
    : ofContent(symptom);
}

/** What a request asks for is the server's to grant or refuse. */
function ofContent({ code }: Symptom): Permission {
  const proper: number[] = [
    ERROR.invalidParams,
    ERROR.methodNotFound,
    ERROR.resourceNotFound,
    ERROR.urlElicitationRequired,
    ...MODERN_ERRORS,
  ];
  return proper.includes(code ?? 0)
    ? refusable("The server turns down what is asked for with the error that is meant for that.")
    : SILENT;
}

/** A JSON-RPC error that neither turns the client away nor asks something of it. */
function failsWithin({
  trial,
  symptom: { code },
}: Pick<ReducedFailure, "trial" | "symptom">): boolean {
  const asking: number[] = [ERROR.urlElicitationRequired, ...MODERN_ERRORS];
  return (
    code !== undefined &&
    !asking.includes(code) &&
    !exchangesOf(trial.turns.slice(-1)).some(refusalIn)
  );
}

function ofRequest(
  { trial, symptom, differences }: ReducedFailure,
  background: Background,
): Permission {
  const { revision } = background;
  const step = trial.turns.at(-1)?.step;
  const method = step && methodOf(step);
  if (step?.verb === "GET" && eraOf(revision) === "legacy")
    return onClause(httpClauses.getStreamOr405, revision);
  if (method === "ping" && eraOf(revision) === "legacy")
    return onClause(lifecycleClauses.pingAnswered, revision);
  if (method === DISCOVER && eraOf(revision) === "modern")
    return onClause(versioningClauses.discover, revision);
  if (method === INITIALIZE) return SILENT;
  const [feature = ""] = /^[\w/]+(?=\/(list|call|get|read)$)/.exec(method ?? "") ?? [];
  const declared = at(
    capabilitiesIn(trial.turns) ?? background.capabilities,
    feature.replace(/\/.*/, ""),
  );
  const promised = IMPLEMENTED.get(feature);
  if (declared && promised && appliesTo(promised, revision)) {
    const lists = method?.endsWith("/list");
    // Some servers say "no such method" of a tool or a prompt that they lack.
    if (symptom.code === ERROR.methodNotFound)
      return { kind: "permitted", check: promised, atMost: lists ? undefined : "warn" };
    // The method is there, and its failure may lie with something behind the server.
    if (lists && failsWithin({ trial, symptom }))
      return { kind: "permitted", check: promised, atMost: "warn" };
  }
  // The by-hand headers mirror the body, so there is no mismatch to report.
  if (symptom.code === ERROR.headerMismatch) return served("warn");
  // Among other differences, the request is only where they show.
  return differences.length > 1 ? served() : ofContent(symptom);
}

function ofAddedStep({ subject }: Difference, { status }: Symptom, revision: Revision): Permission {
  if (subject === "GET") return permittedBy(http.getStreamFirst, revision);
  if (subject === "DELETE") {
    return status === 404
      ? refusable("A session that has ended gets 404.", sessionClauses.endedGets404)
      : onClause(sessionClauses.endedGets404, revision);
  }
  // The documents do not say what a second handshake does to the first.
  return subject === INITIALIZE || subject === "POST" ? SILENT : served("warn");
}
