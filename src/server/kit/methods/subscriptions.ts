import { META } from "../../../spec/names.ts";
import { at, isObject, type JsonObject } from "../../../wire/json.ts";
import type { Call } from "../call.ts";
import { invalidParams } from "../rpc.ts";
import type { ServerSubscription } from "../server.ts";
import { contentsOf } from "./resources.ts";

export async function subscribe(call: Call): Promise<JsonObject> {
  const { uri } = await contentsOf(call);
  if (typeof uri === "string") call.session?.subscribed.add(uri);
  return {};
}

export function unsubscribe({ params: { uri }, session }: Call): JsonObject {
  if (typeof uri !== "string") throw invalidParams("uri must be a string.");
  session?.subscribed.delete(uri);
  return {};
}

/** Stays unanswered until the client cancels it or the server ends it. */
export function listen(call: Call): Promise<JsonObject> {
  const { server, id, signal } = call;
  const filter = agreedFilter(call);
  const _meta = { [META.subscriptionId]: id };
  return new Promise((resolve) => {
    const stop = () => {
      server.subscriptions.delete(subscription);
      resolve({ _meta });
    };
    const subscription: ServerSubscription = {
      filter,
      notify: (method, params) => call.notify(method, { _meta, ...params }),
      end() {
        subscription.notify("notifications/cancelled", { requestId: id });
        stop();
      },
    };
    if (signal.aborted) return stop();
    signal.addEventListener("abort", stop);
    server.subscriptions.add(subscription);
    subscription.notify("notifications/subscriptions/acknowledged", { notifications: filter });
  });
}

function agreedFilter({ params: { notifications: wanted }, server }: Call): JsonObject {
  if (!isObject(wanted)) throw invalidParams("notifications must be an object.");
  const { capabilities } = server.definition;
  const filter: JsonObject = {};
  for (const kind of ["tools", "prompts", "resources"]) {
    const member = `${kind}ListChanged`;
    if (wanted[member] === true && at(capabilities, kind, "listChanged")) filter[member] = true;
  }
  const uris = wanted.resourceSubscriptions;
  if (uris === undefined) return filter;
  if (!Array.isArray(uris) || uris.some((uri) => typeof uri !== "string")) {
    throw invalidParams("resourceSubscriptions must be an array of URIs.");
  }
  if (at(capabilities, "resources", "subscribe")) filter.resourceSubscriptions = uris;
  return filter;
}
