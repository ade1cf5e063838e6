import type { Fault } from "../../server/demo/switches.ts";
import { errorResponse, notification, onMethod } from "../../server/demo/wrap.ts";
import type { Call } from "../../server/kit/call.ts";
import type { Layer } from "../../server/kit/layer.ts";
import { ERROR, META } from "../../spec/names.ts";
import { at } from "../../wire/json.ts";
import {
  atResult,
  fault,
  IN_LEGACY,
  IN_MODERN,
  inModern,
  LIST,
  LISTEN,
  ON_HTTP,
  ON_STDIO,
} from "../common/faults.ts";

const wedged = new WeakSet<object>();

/** Keeps notifying a subscription after its cancellation, following each later response. */
function deafToCancellation(): Layer {
  const cancelled: Call["id"][] = [];
  return {
    ...onMethod(LISTEN, ({ signal, id, params }, proceed) => {
      if (at(params, "notifications", "toolsListChanged"))
        signal.addEventListener("abort", () => cancelled.push(id));
      return proceed();
    }),
    ...atResult("server/discover", (response) => [
      response,
      ...cancelled.slice(-1).map((id) =>
        notification("notifications/tools/list_changed", {
          _meta: { [META.subscriptionId]: id },
        }),
      ),
    ]),
  };
}

export const faults: Fault[] = [
  fault(
    "cancellation/own-request",
    `Cancels the client's ${LIST}, and answers it.`,
    IN_LEGACY,
    atResult(LIST, (response, context) =>
      inModern(context)
        ? undefined
        : [notification("notifications/cancelled", { requestId: response.id }), response],
    ),
  ),
  fault(
    "cancellation/server-only-listen",
    `Cancels a modern client's ${LIST}, and answers it.`,
    IN_MODERN,
    atResult(LIST, (response, context) =>
      inModern(context)
        ? [notification("notifications/cancelled", { requestId: response.id }), response]
        : undefined,
    ),
  ),
  fault(
    "cancellation/stray-ignored",
    "Fails every request of a session once a finished one has been cancelled.",
    IN_LEGACY,
    ON_HTTP,
    {
      message(message, next, { session }) {
        if (session && message.value.method === "notifications/cancelled") wedged.add(session);
        const isWedged = session && message.kind === "request" && wedged.has(session);
        return isWedged
          ? errorResponse(message.id, ERROR.internal, "No such request.")
          : next(message);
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
];
