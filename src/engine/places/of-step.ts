import type { Exchange } from "../../capture/exchange.ts";
import { messagesIn } from "../../wire/jsonrpc.ts";

/** The method that a step asks for, or its HTTP verb if it has no body. */
export function placeOfStep(step: Exchange): string | undefined {
  if (step.transport === "http" && step.request.method !== "POST") return step.request.method;
  const text = step.transport === "http" ? step.request.body : step.writes.join("").split("\n")[0];
  const [message] = messagesIn(text ?? "");
  return message && "method" in message ? message.method : undefined;
}
