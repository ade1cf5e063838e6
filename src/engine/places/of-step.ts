import type { Exchange } from "../../capture/exchange.ts";
import { REQUESTS } from "../../spec/places.ts";
import { messagesIn } from "../../wire/jsonrpc.ts";

/** The place of a step: its method, its HTTP verb, or the kind of its message. */
export function placeOfStep(step: Exchange): string | undefined {
  if (step.transport === "http" && step.request.method !== "POST") return step.request.method;
  const text = step.transport === "http" ? step.request.body : step.writes.join("").split("\n")[0];
  const [message] = messagesIn(text ?? "");
  if (message?.kind !== "request")
    return message && ("method" in message ? "a notification" : "a response");
  return REQUESTS.find((known) => known === message.method) ?? "another method";
}
