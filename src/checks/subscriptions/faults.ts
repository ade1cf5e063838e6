import { setImmediate } from "node:timers/promises";
import type { Fault } from "../../server/demo/switches.ts";
import { editParams, notification, onMethod, RpcError } from "../../server/demo/wrap.ts";
import type { Layer } from "../../server/kit/layer.ts";
import { ERROR, META } from "../../spec/names.ts";
import { at, type JsonObject } from "../../wire/json.ts";
import { fault, IN_MODERN, LISTEN, ON_HTTP } from "../common/faults.ts";

const ACKNOWLEDGED = "notifications/subscriptions/acknowledged";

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

export const faults: Fault[] = [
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
    aroundAcknowledgment((acknowledgment, change) =>
      at(acknowledgment, "params", "notifications", "toolsListChanged")
        ? [change("tools"), acknowledgment]
        : [acknowledgment],
    ),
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
        // A refusal comes at once, and is passed on.
        return Promise.race([next(message), setImmediate(undefined)]);
      },
    },
  ),
];
