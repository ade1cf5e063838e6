/** Result types and error codes, as 2026-07-28 allots them. */
import type { MessageEvent } from "../../../capture/events.ts";
import { jsonrpcClauses as clauses } from "../../../spec/clauses/protocol/jsonrpc.ts";
import { metaClauses } from "../../../spec/clauses/protocol/meta.ts";
import { ERROR, META, MODERN_ERRORS } from "../../../spec/names.ts";
import { at, brief, isObject, type Json, objectAt } from "../../../wire/json.ts";
import type { ErrorResponse } from "../../../wire/jsonrpc.ts";
import type { Breach, Rule } from "../../../engine/rule.ts";
import { isStream, member, sentBy, statusOf } from "./reading.ts";

const CORE_TYPES: Json[] = ["complete", "input_required"];

const capabilitiesOf = ({ answers }: MessageEvent) =>
  objectAt(answers?.params, "_meta", META.clientCapabilities);

function typeBreach(event: MessageEvent, type: Json | undefined): Breach | false {
  const about = { path: ".result.resultType", marks: member("resultType", type) };
  const subject = `The result of ${brief(event.answers?.method)}`;
  if (type === undefined) {
    const assertion = '.response.result | has("resultType")';
    return { ...about, message: `${subject} has no resultType.`, assertion };
  }
  // We cannot know which types an extension adds.
  const extended = Object.keys(objectAt(capabilitiesOf(event), "extensions") ?? {}).length > 0;
  if (CORE_TYPES.includes(type) || (extended && typeof type === "string")) return false;
  return {
    ...about,
    message: `${subject} has the resultType ${brief(type)}, though the request named no extension that could add it.`,
    clause: clauses.resultTypeKnown,
    assertion: '.response.result.resultType | . == "complete" or . == "input_required"',
  };
}

export const resultType: Rule = {
  id: "jsonrpc/result-type",
  title: "Each result has a known resultType",
  party: "server",
  clause: clauses.resultType,
  covers: [clauses.resultTypeKnown],
  fix: 'Put "resultType": "complete" in every finished result, empty ones too.',
  watch: (tally) => ({
    message(event) {
      const { from, message, answers } = event;
      if (from !== "server" || message.kind !== "result" || !isObject(message.result)) return;
      // Without its version, a request may rightly have been taken for a legacy one.
      if (at(answers?.params, "_meta", META.version) === undefined) return;
      tally.saw(event, typeBreach(event, message.result.resultType));
    },
  }),
};

const STANDARD: number[] = [
  ERROR.parse,
  ERROR.invalidRequest,
  ERROR.methodNotFound,
  ERROR.invalidParams,
  ERROR.internal,
];

function misuseOf(
  code: number,
  event: MessageEvent,
): Pick<Breach, "message" | "clause" | "fix"> | undefined {
  if (code === ERROR.resourceNotFound || code === ERROR.urlElicitationRequired) {
    return {
      message: "which is retired",
      clause: clauses.retiredCodes,
      fix: "Use -32602 for a missing resource, and an input_required result for a URL elicitation.",
    };
  }
  if (code === ERROR.headerMismatch && event.session.transport === "stdio") {
    return { message: "which is about HTTP headers, on stdio" };
  }
  if (code > -32000 || code < -32768 || STANDARD.includes(code) || MODERN_ERRORS.includes(code))
    return undefined;
  if (code > -32020)
    return {
      message: "from the range that is closed to new use",
      clause: clauses.legacyCodesAvoided,
    };
  if (code > -32100) return { message: "which the specification reserves and does not define" };
  return { message: "from the range that JSON-RPC reserves", clause: clauses.ownCodesOutsideRange };
}

export const errorCodes: Rule = {
  id: "jsonrpc/error-codes",
  title: "Error codes come from the right ranges",
  party: "server",
  clause: clauses.reservedCodes,
  covers: [clauses.retiredCodes, clauses.legacyCodesAvoided, clauses.ownCodesOutsideRange],
  fix: "Use a standard code where one fits, and pick your own outside -32768 to -32000.",
  watch: (tally) => ({
    message(event) {
      const { message, answers } = event;
      if (!sentBy("server", event) || message.kind !== "error" || message.code === undefined)
        return;
      // A server of both eras answers other requests from its legacy side.
      if (at(answers?.params, "_meta", META.version) !== event.revision) return;
      const misuse = misuseOf(message.code, event);
      tally.saw(
        event,
        misuse && {
          ...misuse,
          message: `The server sent the error code ${message.code}, ${misuse.message}.`,
          path: ".error.code",
          marks: member("code", message.code),
          assertion: `.response.error.code != ${message.code}`,
        },
      );
    },
  }),
};

function capabilityErrorBreach(event: MessageEvent, { error }: ErrorResponse): Breach | false {
  const status = statusOf(event.exchange);
  if (!objectAt(error, "data", "requiredCapabilities")) {
    return {
      message: "Error -32021 came without an object in data.requiredCapabilities.",
      path: ".error.data.requiredCapabilities",
      assertion:
        '.response.error | .code != -32021 or (.data.requiredCapabilities | type == "object")',
    };
  }
  return (
    status !== undefined &&
    status !== 400 && {
      message: `Error -32021 came with status ${status}, not 400.`,
      // Once a stream has begun, its status can no longer be changed.
      atMost: isStream(event.exchange) ? "warn" : undefined,
      assertion: ".response.error.code != -32021 or .status == 400",
    }
  );
}

export const missingCapabilityError: Rule = {
  id: "meta/missing-capability-error",
  title: "Error -32021 says which capabilities are missing",
  party: "server",
  clause: metaClauses.missingCapabilityError,
  fix: 'Answer with data such as {"requiredCapabilities": {"elicitation": {}}}, and over HTTP with status 400.',
  watch: (tally) => ({
    message(event) {
      const { from, message } = event;
      if (from !== "server" || message.kind !== "error" || message.code !== ERROR.missingCapability)
        return;
      tally.saw(event, capabilityErrorBreach(event, message));
    },
  }),
};
