/** The JSON-RPC messages that a server sends. */
import { ERROR } from "../../spec/names.ts";
import type { Json, JsonObject } from "../../wire/json.ts";

/** Thrown while a request is handled, it becomes the error response. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
    /** `status` is that of the HTTP answer, where it is not 200. */
    readonly detail: { data?: Json; status?: number } = {},
  ) {
    super(message);
  }
}

export function invalidParams(message: string, data?: Json): RpcError {
  return new RpcError(ERROR.invalidParams, message, { data });
}

export function resultResponse(id: Json | undefined, result: Json): JsonObject {
  return { jsonrpc: "2.0", id, result };
}

export function errorResponse(
  id: Json | undefined,
  code: number,
  message: string,
  data?: Json,
): JsonObject {
  return { jsonrpc: "2.0", id, error: { code, message, data } };
}

export function notification(method: string, params?: JsonObject): JsonObject {
  return { jsonrpc: "2.0", method, params };
}

export function isId(value: unknown): value is string | number {
  return typeof value === "string" || typeof value === "number";
}
