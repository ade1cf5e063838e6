/** Faults in progress, subscriptions and round trips. */
import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { ERROR, META } from "../../../../spec/names.ts";
import { isObject, type JsonObject, objectAt } from "../../../../wire/json.ts";
import type { Call } from "../../../kit/call.ts";
import type { Layer } from "../../../kit/layer.ts";
import type { Fault } from "../../switches.ts";
import {
  editError,
  editParams,
  editResult,
  notification,
  onMethod,
  resultResponse,
  RpcError,
} from "../../wrap.ts";
import { atResponse, fault, IN_LEGACY, IN_MODERN, inModern, ON_HTTP, ON_STDIO } from "./fault.ts";

const LISTEN = "subscriptions/listen";
const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";
const PROGRESS = "notifications/progress";

function aroundAcknowledgment(
  replace: (acknowledgment: JsonObject, change: (kind: string) => JsonObject) => JsonObject[],
): Pick<Layer, "outgoing"> {
  return {
    outgoing(message, { request }) {
      const _meta = { [META.subscriptionId]: request?.id };
      const change = (kind: string) =>
        notification(`notifications/${kind}/list_changed`, { _meta });
      return message.method === ACKNOWLEDGED ? replace(message, change) : undefined;
    },
  };
}

/** Keeps notifying a subscription after its cancellation, following each later response. */
function deafToCancellation(): Layer {
  const cancelled: Call["id"][] = [];
  return {
    ...onMethod(LISTEN, ({ signal, id }, proceed) => {
      signal.addEventListener("abort", () => cancelled.push(id));
      return proceed();
    }),
    ...atResponse("server/discover", (response) => [
      response,
      ...cancelled.slice(-1).map((id) =>
        notification("notifications/tools/list_changed", {
          _meta: { [META.subscriptionId]: id },
        }),
      ),
    ]),
  };
}

const failsInside = (about: RegExp) =>
  editError(ERROR.invalidParams, (error) => {
    if (typeof error.message !== "string" || !about.test(error.message)) return;
    Object.assign(error, { code: ERROR.internal, message: "Cannot read properties of undefined." });
  });

export const patternFaults: Fault[] = [
  fault(
    "progress/known-token",
    "Reports progress under a token of its own.",
    editParams(PROGRESS, (params) => (params.progressToken = "export")),
  ),
  fault("progress/increases", "Reports each step of its progress twice.", {
    outgoing: (message) => (message.method === PROGRESS ? [message, message] : undefined),
  }),
  fault(
    "progress/own-tokens",
    "Sends two pings at once that have one progress token.",
    IN_LEGACY,
    ON_STDIO,
    atResponse("prompts/list", (response, context) => {
      const params = { _meta: { progressToken: "same" } };
      const ping = () => ({ jsonrpc: "2.0", id: randomUUID(), method: "ping", params });
      return inModern(context) ? undefined : [ping(), ping(), response];
    }),
  ),
  fault(
    "subscriptions/listen-served",
    "Declares listChanged, but lacks subscriptions/listen.",
    IN_MODERN,
    onMethod(LISTEN, () => {
      throw new RpcError(ERROR.methodNotFound, "Method not found.", { status: 404 });
    }),
  ),
  fault(
    "subscriptions/acknowledged-first",
    "Sends a change before it acknowledges a subscription.",
    IN_MODERN,
    aroundAcknowledgment((acknowledgment, change) => [change("tools"), acknowledgment]),
  ),
  fault(
    "subscriptions/id-carried",
    "Leaves the subscription's id out of its acknowledgment.",
    IN_MODERN,
    editParams(ACKNOWLEDGED, (params) => delete params._meta),
  ),
  fault(
    "subscriptions/only-requested",
    "Tells every subscription that the prompts have changed.",
    IN_MODERN,
    aroundAcknowledgment((acknowledgment, change) => [acknowledgment, change("prompts")]),
  ),
  fault(
    "subscriptions/closed-gracefully",
    "Closes a subscription's stream at once, without a response.",
    IN_MODERN,
    ON_HTTP,
    {
      message(message, next) {
        if (message.value.method !== LISTEN) return next(message);
        void next(message);
        return setImmediate(undefined);
      },
    },
  ),
  fault(
    "cancellation/silence-after",
    "Goes on notifying a subscription that was cancelled.",
    IN_MODERN,
    ON_STDIO,
    {
      fresh: deafToCancellation,
    },
  ),
  fault(
    "round-trips/input-required-form",
    "Says that it needs input, but not which.",
    IN_MODERN,
    editResult("tools/call", (result) => {
      delete result.inputRequests;
      delete result.requestState;
    }),
  ),
  fault(
    "round-trips/only-declared",
    "Asks for roots where it should report a missing capability.",
    IN_MODERN,
    atResponse("tools/call", ({ id = null, error }, { server }) => {
      if (!isObject(error) || error.code !== ERROR.missingCapability) return undefined;
      const inputRequests = { roots: { method: "roots/list" } };
      const _meta = { [META.serverInfo]: server.definition.info };
      return [resultResponse(id, { resultType: "input_required", inputRequests, _meta })];
    }),
  ),
  fault(
    "round-trips/extra-response-ignored",
    "Refuses an input response that it did not ask for.",
    IN_MODERN,
    onMethod("tools/call", ({ params }, proceed) => {
      if (Object.keys(objectAt(params, "inputResponses") ?? {}).length <= 1) return proceed();
      throw new RpcError(ERROR.invalidParams, "Unexpected input response.");
    }),
  ),
  fault(
    "round-trips/responses-validated",
    "Fails inside on malformed inputResponses.",
    IN_MODERN,
    failsInside(/^inputResponses/),
  ),
  fault(
    "round-trips/state-distrusted",
    "Fails inside on a requestState that is not its own.",
    IN_MODERN,
    failsInside(/^requestState/),
  ),
];
