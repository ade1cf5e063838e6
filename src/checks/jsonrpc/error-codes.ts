import type { MessageEvent } from "../../capture/events.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { ERROR, META, MODERN_ERRORS } from "../../spec/names.ts";
import { at } from "../../wire/json.ts";
import { member, sentBy } from "../common/events.ts";
import { jsonrpcClauses as clauses } from "./clauses.ts";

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
): Pick<Breach, "message" | "clause" | "fix" | "extensible"> | undefined {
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
  if (code > -32100)
    return { message: "which the specification reserves and does not define", extensible: true };
  return { message: "from the range that JSON-RPC reserves", clause: clauses.ownCodesOutsideRange };
}

export const errorCodes: Rule = {
  id: "jsonrpc/error-codes",
  title: "Error codes come from the right ranges",
  headline: "An error code comes from the wrong range",
  party: "server",
  clause: clauses.reservedCodes,
  covers: [clauses.retiredCodes, clauses.legacyCodesAvoided, clauses.ownCodesOutsideRange],
  fix: "Use a standard code where one fits, and pick your own outside -32768 to -32000.",
  watch: (tally) => ({
    only: sentFrom("server", "error"),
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
