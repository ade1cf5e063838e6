import { memo } from "../memo.ts";

/** A header as it was on the wire. Lists of them keep case, order and duplicates. */
export type Header = [name: string, value: string];

export function sameName(a: string, b: string): boolean {
  return a.length === b.length && (a === b || a.toLowerCase() === b.toLowerCase());
}

export function header(headers: readonly Header[], name: string): string | undefined {
  for (const line of headers) if (sameName(line[0], name)) return line[1];
  return undefined;
}

export function headerValues(headers: readonly Header[], name: string): string[] {
  return headers.filter(([other]) => sameName(other, name)).map(([, value]) => value);
}

export function withoutHeader(headers: readonly Header[], name: string): Header[] {
  return headers.filter(([other]) => !sameName(other, name));
}

/** Sets a header, keeping its place and spelling if it is already there. */
export function withHeader(headers: readonly Header[], name: string, value: string): Header[] {
  if (header(headers, name) === undefined) return [...headers, [name, value]];
  return headers.map((old): Header => (sameName(old[0], name) ? [old[0], value] : old));
}

/** From Node's `rawHeaders`, where names and values alternate. */
export function fromRaw(raw: readonly string[]): Header[] {
  const headers: Header[] = [];
  for (let at = 0; at + 1 < raw.length; at += 2) headers.push([raw[at] ?? "", raw[at + 1] ?? ""]);
  return headers;
}

const withoutParameters = memo((value) => {
  const end = value.indexOf(";");
  return (end === -1 ? value : value.slice(0, end)).trim().toLowerCase();
});

/** The `Content-Type` in lower case, without parameters. */
export function mediaType(headers: readonly Header[]): string | undefined {
  const value = header(headers, "content-type");
  return value === undefined ? undefined : withoutParameters(value);
}

/** The media ranges of every `Accept` header, in lower case, without parameters. */
export function acceptedTypes(headers: readonly Header[]): string[] {
  return headerValues(headers, "accept").flatMap((value) =>
    value.split(",").map((range) => withoutParameters(range)),
  );
}

export function isChunked(headers: readonly Header[]): boolean {
  return /\bchunked\b/i.test(header(headers, "transfer-encoding") ?? "");
}

export function isToken(text: string): boolean {
  return /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/.test(text);
}

/** Whether HTTP can carry a value at all. Bytes above ASCII stand as Latin-1 characters. */
export function isFieldValue(text: string): boolean {
  return /^[\t\x20-\x7e\x80-\xff]*$/.test(text);
}

/** The wait that `Retry-After` asks for, in either of its forms. */
export function retryAfterMs(headers: readonly Header[], now: number): number | undefined {
  const value = header(headers, "retry-after")?.trim();
  if (value === undefined) return undefined;
  if (/^\d+$/.test(value)) return Number(value) * 1000;
  // Every HTTP date is in GMT, but the asctime form does not say so.
  const zoned = /(GMT|UTC?|Z|:\d\d ?[+-]\d\d:?\d\d)$/i.test(value) ? value : `${value} GMT`;
  const date = /[A-Za-z]{3}/.test(value) ? Date.parse(zoned) : NaN;
  return Number.isNaN(date) ? undefined : Math.max(0, date - now);
}

/** The given headers, followed by each default whose name is not among them. */
export function withDefaults(given: Header[], defaults: Header[]): Header[] {
  return [...given, ...defaults.filter(([name]) => header(given, name) === undefined)];
}
