/** Reads a JSON Web Token without verifying it. */
import { isObject, parseJson, type JsonObject } from "./json.ts";

/** Undefined for a token of any other form. */
export function claimsOf(token: string): JsonObject | undefined {
  const payload = /^[\w-]+\.([\w-]+)\.[\w-]*$/.exec(token)?.[1] ?? "";
  const parsed = parseJson(Buffer.from(payload, "base64url").toString());
  return parsed.ok && isObject(parsed.value) ? parsed.value : undefined;
}

export function audienceOf(claims: JsonObject | undefined): string[] {
  return [claims?.aud].flat().filter((audience) => typeof audience === "string");
}
