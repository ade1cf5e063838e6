/** Strings with a syntax of their own. No pattern here backtracks or recurses, whatever the length. */
import { holdsPlaceholder } from "../../placeholders.ts";
import { about, choice, string, value, type Shape, type Topic } from "./shape.ts";

/** A value that is no string is a flaw of structure; a string that fails the test, of the topic. */
function formatted(topic: Topic, expected: string, test: (text: string) => boolean): Shape {
  const syntax = about(
    topic,
    value(expected, (text) => test(text as string)),
  );
  return choice((found) =>
    typeof found === "string" && !holdsPlaceholder(found) ? syntax : string,
  );
}

/** Padding and line breaks are left free: the specification names no variant, and decoders cope. */
export function isBase64(text: string): boolean {
  const packed = /[\r\n]/.test(text) ? text.replace(/[\r\n]/g, "") : text;
  const padding = packed.endsWith("==") ? 2 : packed.endsWith("=") ? 1 : 0;
  if (/[^A-Za-z0-9+/]/.test(packed.slice(0, packed.length - padding))) return false;
  return padding > 0 ? packed.length % 4 === 0 : packed.length % 4 !== 1;
}

export function hasScheme(text: string): boolean {
  return /^[A-Za-z][A-Za-z0-9+.-]*:/.test(text);
}

/** RFC 3986, as far as the scheme and the characters go. */
export function isUri(text: string): boolean {
  return hasScheme(text) && !/[^\w.~:/?#[\]@!$&'()*+,;=%-]|%(?![0-9A-Fa-f]{2})/.test(text);
}

const EXPRESSION = /\{([^{}]*)\}/g;
const VARIABLE = /^[\w%][\w%.]*(\*|:[1-9]\d{0,3})?$/;

/** RFC 6570, at any level. */
export function isUriTemplate(text: string): boolean {
  return (
    !/[\p{Cc} "<>\\^`{|}]/u.test(text.replace(EXPRESSION, "")) &&
    specifiersIn(text).every((specifier) => VARIABLE.test(specifier))
  );
}

function specifiersIn(template: string): string[] {
  return [...template.matchAll(EXPRESSION)].flatMap(([, list = ""]) =>
    list.replace(/^[+#./;?&]/, "").split(","),
  );
}

export function variablesIn(template: string): string[] {
  return specifiersIn(template).map((specifier) => specifier.replace(/[*:].*/s, ""));
}

export function isMediaType(text: string): boolean {
  return /^[\w!#$&^.+-]+\/[\w!#$&^.+-]+\s*(;|$)/.test(text);
}

/** The calendar forms of ISO 8601, basic or extended, down to a bare date. */
export function isTimestamp(text: string): boolean {
  return /^\d{4}-?\d\d-?\d\d([Tt]\d\d(:?\d\d){0,2}([.,]\d+)?([Zz]|[+-]\d\d(:?\d\d)?)?)?$/.test(
    text,
  );
}

export const base64 = formatted("base64", "Base64", isBase64);
export const mediaType = formatted("media-type", "a media type such as image/png", isMediaType);
export const resourceUri = formatted("resource-uri", "a URI as RFC 3986 has it", isUri);
export const rootUri = formatted("root-uri", "a file:// URI", (text) => /^file:\/\//i.test(text));
export const timestamp = formatted("timestamp", "an ISO 8601 timestamp", isTimestamp);
export const uriTemplate = formatted("uri-template", "an RFC 6570 template", isUriTemplate);
export const elicitationUrl = formatted("elicitation-url", "a URL", (text) => URL.canParse(text));
