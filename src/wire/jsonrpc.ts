import { at, isObject, objectAt, parseJson, type Json, type JsonObject } from "./json.ts";

interface Parsed {
  /** The whole message. Its shape is for the rules to judge. */
  value: JsonObject;
}
export interface Request extends Parsed {
  kind: "request";
  id: Json;
  method: string;
  params?: JsonObject;
}
export interface Notification extends Parsed {
  kind: "notification";
  method: string;
  params?: JsonObject;
}
export interface ResultResponse extends Parsed {
  kind: "result";
  id: Json | undefined;
  result: Json;
}
export interface ErrorResponse extends Parsed {
  kind: "error";
  id: Json | undefined;
  code: number | undefined;
  error: Json;
}
export type Response = ResultResponse | ErrorResponse;
export type Message = Request | Notification | Response;

/** Reads a value as the message that it is meant to be, however flawed. */
export function toMessage(value: unknown): Message | undefined {
  if (!isObject(value)) return undefined;
  const { id, method, result, error } = value;
  if (typeof method === "string" && result === undefined && error === undefined) {
    const params = objectAt(value, "params");
    return id === undefined
      ? { kind: "notification", method, params, value }
      : { kind: "request", id, method, params, value };
  }
  // A web framework's {"error": "Not Found"} is no attempt at JSON-RPC.
  if (value.jsonrpc === undefined && id === undefined) return undefined;
  if (error !== undefined && (error !== null || result === undefined)) {
    const code = at(error, "code");
    return { kind: "error", id, code: typeof code === "number" ? code : undefined, error, value };
  }
  return result === undefined ? undefined : { kind: "result", id, result, value };
}

export function isResponse(message: Message): message is Response {
  return message.kind === "result" || message.kind === "error";
}

/** An HTTP body, the data of an SSE event, or a line. */
export type Payload =
  | { kind: "messages"; messages: Message[]; batch: boolean }
  | { kind: "other-json"; value: Json }
  | { kind: "syntax" | "too-deep"; detail: string };

export function readPayload(text: string): Payload {
  const parsed = parseJson(text);
  if (!parsed.ok) return { kind: parsed.cause, detail: parsed.detail };
  const { value } = parsed;
  const batch = Array.isArray(value);
  const messages = (batch ? value : [value]).map(toMessage);
  return messages.length > 0 && messages.every((message) => message !== undefined)
    ? { kind: "messages", messages, batch }
    : { kind: "other-json", value };
}

export function messagesIn(text: string): Message[] {
  const payload = readPayload(text);
  return payload.kind === "messages" ? payload.messages : [];
}

/** A map key under which the ids `1` and `"1"` differ. */
export function idKey(id: Json | undefined): string {
  return typeof id === "number" && Number.isSafeInteger(id)
    ? String(id)
    : (JSON.stringify(id) ?? "");
}
