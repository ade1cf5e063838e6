import type { MessageEvent, Side } from "../../capture/events.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { REQUESTS } from "../../spec/places.ts";
import { span } from "../../spec/revisions.ts";
import { at, brief, isObject } from "../../wire/json.ts";
import type { ErrorResponse, Message, Notification, Request } from "../../wire/jsonrpc.ts";
import { idFor, member, noMessage, sentBy } from "../common/events.ts";
import { lifecycleClauses } from "../lifecycle/clauses.ts";
import { jsonrpcClauses as clauses } from "./clauses.ts";

function callFlaw({ method, value }: Request | Notification): Breach | undefined {
  const { id, params } = value;
  if (id !== undefined && method.startsWith("notifications/")) {
    return {
      message: `The notification ${brief(method)} has the id ${brief(id)}.`,
      clause: clauses.notificationWithoutId,
      path: ".id",
      marks: member("id", id),
      fix: "Leave the id member out of a notification; null is not the same.",
      assertion: noMessage('has("id") and (.method // "" | startswith("notifications/"))'),
    };
  }
  if (id !== undefined && typeof id !== "string" && !Number.isInteger(id)) {
    return {
      message: `The request ${brief(method)} has the id ${brief(id)}, which is neither a string nor an integer.`,
      clause: clauses.requestId,
      path: ".id",
      marks: member("id", id),
      assertion: noMessage(
        'has("method") and has("id") and (.id | type != "string" and (type != "number" or . != floor))',
      ),
    };
  }
  if (params === undefined || isObject(params)) return undefined;
  return {
    message: `The params of ${brief(method)} are ${brief(params)}, not an object.`,
    path: ".params",
    marks: member("params", params),
    fix: "Send an object as params, or leave the member out.",
    assertion: noMessage('has("params") and (.params | type != "object")'),
  };
}

function errorFlaw({ error }: ErrorResponse): Breach | undefined {
  const code = at(error, "code");
  if (Number.isInteger(code) && typeof at(error, "message") === "string") return undefined;
  const onlyCode = code !== undefined && !Number.isInteger(code);
  return {
    message: onlyCode
      ? `An error has the code ${brief(code)}, which is not an integer.`
      : `An error is ${brief(error)}, where an object with a code and a message is due.`,
    clause: onlyCode ? clauses.errorCodeInteger : clauses.errorShape,
    path: ".error",
    marks: onlyCode ? member("code", code) : member("error", error),
    fix: "Give each error an integer code and a string message.",
    assertion: noMessage(
      'has("error") and (try (.error | (.code | . != floor) or (.message | type != "string")) catch true)',
    ),
  };
}

/** The first thing that is wrong with a message's outer members. */
export function envelopeFlaw(message: Message): Breach | undefined {
  const { jsonrpc, result, error } = message.value;
  if (jsonrpc !== "2.0") {
    return {
      message: `A message has ${brief(jsonrpc)} as its jsonrpc member, where "2.0" is due.`,
      path: ".jsonrpc",
      marks: member("jsonrpc", jsonrpc),
      fix: 'Put "jsonrpc": "2.0" in every message.',
      assertion: noMessage('.jsonrpc != "2.0"'),
    };
  }
  if (message.kind === "request" || message.kind === "notification") return callFlaw(message);
  if (result !== undefined && error !== undefined) {
    return {
      message: "A response has both a result and an error member.",
      // From 2025-11-25 on, only JSON-RPC itself rules this out.
      clause: clauses.notBoth,
      marks: message.kind === "result" ? member("error", error) : member("result", result),
      fix: "Leave out the member that does not apply; null is not the same.",
      assertion: noMessage('has("result") and has("error")'),
    };
  }
  if (message.kind === "error") return errorFlaw(message);
  if (isObject(result)) return undefined;
  return {
    message: `A result is ${brief(result)}, not an object.`,
    clause: clauses.resultObject,
    path: ".result",
    marks: member("result", result),
    fix: "Send an object as the result: {} when there is nothing to say.",
    assertion: noMessage('has("result") and (.result | type != "object")'),
  };
}

/** Whether the JSON tries to be JSON-RPC, as a web framework's error page does not. */
const claimsJsonRpc = (value: unknown) => at(value, "jsonrpc") !== undefined;

export const envelope = (side: Side): Rule => ({
  ...idFor(side, "jsonrpc/envelope", "client/envelope"),
  title: "Messages are well-formed JSON-RPC 2.0",
  headline: "A message is not well-formed JSON-RPC 2.0",
  clause: clauses.followed,
  covers: [
    clauses.baseSupported,
    clauses.requestId,
    clauses.resultOrError,
    clauses.notBoth,
    clauses.resultObject,
    clauses.errorShape,
    clauses.errorCodeInteger,
    clauses.notificationWithoutId,
  ],
  places: [...REQUESTS, "an error"],
  fix: 'Give each message "jsonrpc": "2.0", and either a method or exactly one of result and error.',
  explainedBy: [side === "server" ? "stdio/stdout-only-messages" : "client/stdin-only-messages"],
  watch: (tally) => ({
    only: sentFrom(side),
    message(event) {
      if (sentBy(side, event)) tally.saw(event, envelopeFlaw(event.message));
    },
    end(event) {
      const body = side === "server" ? event.received : undefined;
      if (body?.kind !== "other-json" || !claimsJsonRpc(body.value)) return;
      tally.saw(event, {
        message: `The answer ${brief(body.value)} has no result, error or method.`,
        clause: clauses.resultOrError,
        assertion: ".response != null",
      });
    },
  }),
});

export const noBatchesSent: Rule = {
  id: "jsonrpc/no-batches-sent",
  title: "Batches are sent only in the revision that has them",
  headline: "A batch is sent in a revision that has none",
  party: "server",
  clause: [lifecycleClauses.versionRespected, clauses.followed],
  revisions: span("2025-06-18"),
  fix: "Send each message on its own. Batches were dropped after 2025-03-26.",
  watch(tally) {
    const invited = new WeakSet<MessageEvent["session"]>();
    return {
      message(event) {
        if (event.from === "client" && event.batch) invited.add(event.session);
        if (!sentBy("server", event) || (event.batch && invited.has(event.session))) return;
        tally.saw(
          event,
          event.batch && {
            message: `The server sent an array of messages, which ${event.revision} does not have.`,
            assertion: '.body | test("(^|\\n|data: ?)\\\\[") | not',
          },
        );
      },
    };
  },
};
