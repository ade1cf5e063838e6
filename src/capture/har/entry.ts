/** One entry of a HAR file, with what exporters do to it undone. */
import { MEDIA } from "../../spec/names.ts";
import { header, mediaType, type Header } from "../../wire/headers.ts";
import { arrayAt, at, objectAt, parseJson, stringAt, type Json } from "../../wire/json.ts";
import { formatSse } from "../../wire/sse.ts";
import { fromBuffer, type Bytes } from "../bytes.ts";
import { decoded } from "../codings.ts";
import type { Ending, Frame, FrameOf } from "../frames.ts";
import { isEnding } from "../jsonl.ts";
import type { Recorded } from "../order.ts";

export interface Entry extends Recorded {
  lacksHeaders: boolean;
}

/** Start times are rounded and clocks differ, so an answer may seem to follow what it caused. */
const SLACK_MS = 2;

/** HAR writes -1 for a number that it lacks. */
function amountAt(value: unknown, ...path: (string | number)[]): number {
  const found = at(value, ...path);
  return typeof found === "number" && found > 0 ? found : 0;
}

export function readEntry(entry: Json, channel: number, start: number): Entry {
  const headers = headersOf(at(entry, "request"));
  const method = stringAt(entry, "request", "method") ?? "";
  const request: FrameOf<"request"> = {
    at: start,
    channel,
    kind: "request",
    method,
    url: stringAt(entry, "request", "url") ?? "",
    httpVersion:
      stringAt(entry, "request", "httpVersion")?.replace(/^(http\/|h)/i, "") || undefined,
    headers,
    ...requestBody(at(entry, "request"), method, headers),
  };
  const status = Number(at(entry, "response", "status") ?? 0);
  const answered = status >= 100;
  const responseHeaders = headersOf(at(entry, "response"));
  const lacksHeaders = headers.length === 0 || (answered && responseHeaders.length === 0);
  const ownEnding = at(entry, "_ending");
  const ours = isEnding(ownEnding) ? (ownEnding as Ending) : undefined;
  const slack = ours ? 0 : SLACK_MS;
  const waited = ["blocked", "dns", "connect", "send", "wait"].reduce(
    (sum, phase) => sum + amountAt(entry, "timings", phase),
    0,
  );
  const headersAt = start + Math.max(0, waited - slack);
  const endAt = Math.max(headersAt, start + amountAt(entry, "time") - slack);
  const error = ["_error", "_failureText"]
    .map((key) => stringAt(entry, "response", key))
    .find(Boolean);
  const end = (how: Ending): Frame => ({
    at: endAt,
    channel,
    kind: "end",
    how: ours ?? how,
    ...(error && { error }),
  });
  if (!answered) return { request, answer: [end("unknown")], untimed: false, lacksHeaders };

  const events = arrayAt(entry, "_eventSourceMessages");
  const type = events.length > 0 ? MEDIA.sse : stringAt(entry, "response", "content", "mimeType");
  if (responseHeaders.length === 0 && type && !ours) responseHeaders.push(["Content-Type", type]);
  const stream = mediaType(responseHeaders) === MEDIA.sse;
  const body = responseBody(entry, status, responseHeaders) ?? eventsOf(events);
  const statusText = stringAt(entry, "response", "statusText");
  const pieces = piecesOf(body, arrayAt(entry, "_pieces"));
  return {
    request,
    answer: [
      { at: headersAt, channel, kind: "response", status, statusText, headers: responseHeaders },
      ...pieces.map(([after, bytes]): Frame => {
        return { at: headersAt + after, channel, kind: "data", ...fromBuffer(bytes) };
      }),
      // A stream may still have been open when the file was saved.
      end(body && !stream && !error ? "complete" : "unknown"),
    ],
    untimed: stream && !ours,
    lacksHeaders,
  };
}

function headersOf(message: Json | undefined): Header[] {
  const headers = arrayAt(message, "headers").flatMap((item): Header[] => {
    const name = stringAt(item, "name");
    const value = at(item, "value") ?? "";
    if (!name || typeof value === "object") return [];
    // Browsers join repeated headers with line breaks.
    return String(value)
      .split(/\r?\n/)
      .map((line) => [name, line]);
  });
  const authority = header(headers, ":authority");
  const real = headers.filter(([name]) => !name.startsWith(":"));
  return authority && !header(real, "host") ? [["host", authority], ...real] : real;
}

function requestBody(request: Json | undefined, method: string, headers: Header[]): Bytes {
  const length = header(headers, "content-length");
  const size = Math.max(amountAt(request, "bodySize"), Number(length) || 0);
  const bytes = bytesOf(objectAt(request, "postData"), headers, size);
  if (bytes) return fromBuffer(bytes);
  const fields = arrayAt(request, "postData", "params").map((field): [string, string] => [
    stringAt(field, "name") ?? "",
    stringAt(field, "value") ?? "",
  ]);
  if (fields.length > 0) return { text: new URLSearchParams(fields).toString() };
  const bodiless = size === 0 && (length === "0" || !["POST", "PUT", "PATCH"].includes(method));
  return bodiless ? { text: "" } : {};
}

function responseBody(entry: Json, status: number, headers: Header[]): Buffer | undefined {
  const content = objectAt(entry, "response", "content");
  const size = amountAt(content, "size");
  const bytes = bytesOf(content, headers, size);
  if (bytes) return bytes;
  // Exporters also write a size of 0 for a body that they did not keep.
  const length = header(headers, "content-length");
  const empty =
    length === "0" ||
    status === 204 ||
    (size === 0 && at(entry, "_ending") === "complete") ||
    (status === 202 && at(content, "size") === 0 && length === undefined);
  return empty ? Buffer.alloc(0) : undefined;
}

/** Undefined when the exporter left the body out, or kept only its start. */
function bytesOf(content: Json | undefined, headers: Header[], size: number): Buffer | undefined {
  const text = stringAt(content, "text");
  if (!text) return undefined;
  const base64 = (stringAt(content, "encoding") ?? stringAt(content, "_encoding")) === "base64";
  const stored = Buffer.from(text, base64 ? "base64" : "utf8");
  // HAR calls for decoded bodies, but some proxies store them as they passed.
  const bytes = (base64 && decoded(stored, headers)) || stored;
  const shortened =
    size > bytes.length && mediaType(headers) !== MEDIA.sse && !parseJson(bytes.toString()).ok;
  return shortened ? undefined : bytes;
}

/** Chrome keeps the events of a stream apart from its body. */
function eventsOf(events: Json[]): Buffer | undefined {
  if (events.length === 0) return undefined;
  const text = events.map((event) =>
    formatSse({
      data: stringAt(event, "data") ?? "",
      event: stringAt(event, "eventName") || undefined,
      id: stringAt(event, "eventId") || undefined,
    }),
  );
  return Buffer.from(text.join(""));
}

/** Our own export notes when each piece of a body came, and its length. */
function piecesOf(body: Buffer | undefined, noted: Json[]): [after: number, bytes: Buffer][] {
  if (!body?.length) return [];
  if (noted.reduce<number>((sum, piece) => sum + amountAt(piece, 1), 0) !== body.length) {
    return [[0, body]];
  }
  let from = 0;
  return noted.map((piece) => [
    amountAt(piece, 0),
    body.subarray(from, (from += amountAt(piece, 1))),
  ]);
}
