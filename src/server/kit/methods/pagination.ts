import type { JsonObject } from "../../../wire/json.ts";
import type { Call } from "../call.ts";
import { invalidParams } from "../rpc.ts";

/** The page of a list that the request's cursor names, as the result's `member`. */
export function page({ params, server }: Call, member: string, items: JsonObject[]): JsonObject {
  const start = params.cursor === undefined ? 0 : offsetOf(params.cursor, member);
  const end = start + server.definition.pageSize;
  return {
    [member]: items.slice(start, end),
    nextCursor: end < items.length ? cursorAt(member, end) : undefined,
  };
}

function cursorAt(member: string, offset: number): string {
  return Buffer.from(`${member}:${offset}`).toString("base64url");
}

function offsetOf(cursor: unknown, member: string): number {
  const text = typeof cursor === "string" ? Buffer.from(cursor, "base64url").toString() : "";
  const offset = Number(/:(\d+)$/.exec(text)?.[1]);
  if (offset >= 0 && cursorAt(member, offset) === cursor) return offset;
  throw invalidParams("Invalid cursor.");
}
