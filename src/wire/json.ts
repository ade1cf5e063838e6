import { MIB } from "../files.ts";

export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json | undefined;
}
export type JsonPath = readonly (string | number)[];

export const MAX_MESSAGE_BYTES = 64 * MIB;
export const MAX_DEPTH = 512;

export type Parsed =
  { ok: true; value: Json } | { ok: false; cause: "syntax" | "too-deep"; detail: string };

export function parseJson(text: string): Parsed {
  if (isTooDeep(text)) {
    return { ok: false, cause: "too-deep", detail: `nested deeper than the limit of ${MAX_DEPTH}` };
  }
  try {
    return { ok: true, value: JSON.parse(text) as Json };
  } catch (error) {
    return { ok: false, cause: "syntax", detail: (error as SyntaxError).message };
  }
}

function isTooDeep(text: string): boolean {
  if (text.length <= 2 * MAX_DEPTH || !/^\s*[[{]/.test(text)) return false;
  return scanNesting(text, 0).deepest > MAX_DEPTH;
}

/** Follows brackets outside strings, starting at a given depth. */
export function scanNesting(text: string, from: number): { depth: number; deepest: number } {
  let depth = from;
  let deepest = from;
  for (let at = 0; at < text.length; at++) {
    const char = text[at];
    if (char === '"') at = endOfString(text, at);
    else if (char === "{" || char === "[") deepest = Math.max(deepest, ++depth);
    else if (char === "}" || char === "]") depth--;
  }
  return { depth, deepest };
}

export function endOfString(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text[at - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value at a path in what a peer sent. Inherited members such as `constructor` do not count. */
export function at(value: unknown, ...path: JsonPath): Json | undefined {
  let here = value;
  for (const step of path) {
    if (typeof here !== "object" || here === null || !Object.hasOwn(here, step)) return undefined;
    here = (here as Record<string | number, unknown>)[step];
  }
  return here as Json | undefined;
}

export function stringAt(value: unknown, ...path: JsonPath): string | undefined {
  const found = at(value, ...path);
  return typeof found === "string" ? found : undefined;
}

export function objectAt(value: unknown, ...path: JsonPath): JsonObject | undefined {
  const found = at(value, ...path);
  return isObject(found) ? found : undefined;
}

/** The array at a path, or an empty one. */
export function arrayAt(value: unknown, ...path: JsonPath): Json[] {
  const found = at(value, ...path);
  return Array.isArray(found) ? found : [];
}

/** A path as jq writes it, such as `.result.tools[0]["x-y"]`. */
export function formatPath(path: JsonPath): string {
  const text = path
    .map((step) =>
      typeof step === "string" && /^[A-Za-z_]\w*$/.test(step)
        ? `.${step}`
        : `[${JSON.stringify(step)}]`,
    )
    .join("");
  return text.startsWith(".") ? text : `.${text}`;
}

/** A peer's value as JSON, short enough for a sentence. */
export function brief(value: unknown, limit = 80): string {
  const text = JSON.stringify(value) ?? "nothing";
  return text.length > limit ? `${text.slice(0, limit - 1)}…` : text;
}
