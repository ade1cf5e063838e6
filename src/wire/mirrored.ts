/** The headers of 2026-07-28 that repeat parts of the body. */
import { isUtf8 } from "node:buffer";
import { HEADER, META } from "../spec/names.ts";
import { TASK_METHODS } from "../spec/tasks.ts";
import { at, stringAt, type JsonObject, type JsonPath } from "./json.ts";
import { annotationsIn } from "./annotations.ts";

const SENTINEL = /^=\?base64\?(.*)\?=$/s;
const BASE64 = /^[A-Za-z0-9+/]*={0,2}$/;

/** The member of `params` that `Mcp-Name` repeats, by method. */
const NAMED = new Map([
  ["tools/call", "name"],
  ["prompts/get", "name"],
  ["resources/read", "uri"],
  ...TASK_METHODS.map((method): [string, string] => [method, "taskId"]),
]);

export function toBase64Form(text: string): string {
  return `=?base64?${Buffer.from(text).toString("base64")}?=`;
}

export function encodeValue(value: string | number | boolean): string {
  const text = String(value);
  const plain = /^[\x20-\x7e]*$/.test(text) && text.trim() === text && !SENTINEL.test(text);
  return plain ? text : toBase64Form(text);
}

/** The text that a header stands for, or undefined if it is malformed. */
export function decodeValue(value: string): string | undefined {
  if (!/^[\t\x20-\x7e]*$/.test(value)) return undefined;
  const encoded = SENTINEL.exec(value)?.[1];
  if (encoded === undefined) return value;
  if (!BASE64.test(encoded) || encoded.length % 4 !== 0) return undefined;
  const bytes = Buffer.from(encoded, "base64");
  return isUtf8(bytes) ? bytes.toString() : undefined;
}

export interface Mirror {
  name: string;
  /** The header's value, encoded. */
  value: string;
  /** Where the body holds it. */
  path: JsonPath;
  source: string | number | boolean;
}

/** The headers that a message calls for. A tool's `inputSchema` adds its `Mcp-Param-*`. */
export function mirrorsOf(message: JsonObject, inputSchema?: unknown): Mirror[] {
  const method = stringAt(message, "method");
  const named = NAMED.get(method ?? "");
  const places: [string, JsonPath][] = [
    [HEADER.version, ["params", "_meta", META.version]],
    [HEADER.method, ["method"]],
  ];
  if (named) places.push([HEADER.name, ["params", named]]);
  if (method === "tools/call") {
    for (const { name, property, flaw } of annotationsIn(inputSchema)) {
      if (!flaw) places.push([HEADER.paramPrefix + name, ["params", "arguments", ...property]]);
    }
  }
  return places.flatMap(([name, path]) => {
    const source = at(message, ...path);
    if (source === undefined || typeof source === "object") return [];
    return [{ name, value: encodeValue(source), path, source }];
  });
}

/** Whether a received header agrees with the body. Numbers compare as numbers. */
export function agrees(received: string, { name, source }: Mirror): boolean {
  // These two have no Base64 form.
  if (name === HEADER.method || name === HEADER.version) return received === String(source);
  const text = decodeValue(received);
  if (text === undefined) return false;
  if (typeof source !== "number") return text === String(source);
  return /^-?\d+(\.\d+)?([eE][+-]?\d+)?$/.test(text) && Number(text) === source;
}
