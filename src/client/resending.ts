/** Which steps may be sent again when the server may have acted on them already. */
import { at } from "../wire/json.ts";
import type { Answer } from "./answer.ts";
import type { Draft } from "./draft.ts";

/** The second of these gets another answer than the first. */
const ONCE_ONLY = ["tasks/cancel", "tasks/update", "resources/unsubscribe"];

export function isCutAndRepeatable({ failure, request, exchange }: Answer): boolean {
  if (failure?.kind !== "reset" || exchange.transport !== "http") return false;
  if (exchange.request.method === "DELETE") return false;
  const once = ONCE_ONLY.some((method) => method === request?.method);
  return !once && at(request, "params", "requestState") === undefined;
}

export function hasSameId({ message }: Draft, { request }: Answer): boolean {
  return message?.id !== undefined && message.id === request?.id;
}
