/** Reads the answers of an authorization server. */
import { brief, isObject, parseJson, stringAt, type JsonObject } from "./json.ts";

/** The JSON object that a body holds, if it holds one. */
export function objectIn(body: string | undefined): JsonObject | undefined {
  const parsed = parseJson((body ?? "").replace(/^\uFEFF/, ""));
  return parsed.ok && isObject(parsed.value) ? parsed.value : undefined;
}

/** An OAuth error in its own words, from a JSON body or from the query of a redirect. */
export function errorWords(fields: JsonObject | undefined): string | undefined {
  const [error, description] = ["error", "error_description"].map((key) => stringAt(fields, key));
  if (error === undefined) return undefined;
  return description ? `${brief(error)} (${brief(description, 200)})` : brief(error);
}

/** An answer in a few words: its status, and its error if it has one. */
export function answerWords({ status, body }: { status: number; body?: string }): string {
  const words = errorWords(objectIn(body));
  return words ? `${status} ${words}` : String(status);
}

/** Whether an authorization response at `url` is one for this redirect URI. */
export function isAt(url: URL, redirectUri: URL): boolean {
  const place = ({ protocol, host, pathname }: URL) => `${protocol}//${host}${pathname}`;
  return place(url) === place(redirectUri);
}
