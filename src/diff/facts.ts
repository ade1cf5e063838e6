/** A message as named facts that can be compared, without what changes from run to run. */
import { PLACEHOLDER } from "../placeholders.ts";
import type { Header } from "../wire/headers.ts";
import { formatPath, isObject, stringAt, type Json, type JsonPath } from "../wire/json.ts";
import { canonical, SET_KEYWORDS } from "./schema/difference.ts";

export type Facts = Map<string, string>;

const NOISY_HEADERS =
  /^(host|date|age|expires|etag|last-modified|content-length|server-timing|cf-ray|trace(parent|state)|.*(request|trace|correlation)-?id)$/;
const OPAQUE_HEADERS = /^(mcp-session-id|last-event-id)$/;
const OPAQUE_MEMBERS =
  /^(id|requestId|progressToken|taskId|requestState|cursor|nextCursor|traceparent|.*\/subscriptionId)$/;
const NOISE: [RegExp, string][] = [
  [/\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/gi, "<uuid>"],
  [/\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)?/g, "<time>"],
  [/(?<=\/\/(localhost|127\.0\.0\.1)):\d+/g, ":<port>"],
  [new RegExp(PLACEHOLDER, "g"), "<secret>"],
];
const MOST_FACTS = 2000;

function quiet(text: string): string {
  return NOISE.reduce((so, [pattern, mark]) => so.replace(pattern, mark), text);
}

export function headerFacts(headers: readonly Header[]): Facts {
  const facts: Facts = new Map();
  for (const [written, value] of headers) {
    const name = written.toLowerCase();
    if (NOISY_HEADERS.test(name)) continue;
    const earlier = facts.get(`header ${name}`);
    const shown = OPAQUE_HEADERS.test(name) ? "<id>" : quiet(value);
    facts.set(`header ${name}`, earlier === undefined ? shown : `${earlier}, and again ${shown}`);
  }
  return facts;
}

export function bodyFacts(message: Json): Facts {
  const facts: Facts = new Map();
  const visit = (value: Json | undefined, path: JsonPath): void => {
    if (facts.size >= MOST_FACTS) return;
    if (typeof value === "object" && value !== null && Object.keys(value).length > 0) {
      for (const [step, item] of membersOf(value, path.at(-1))) visit(item, [...path, step]);
    } else if (value !== null && isProtocolsOwnId(path)) {
      facts.set(formatPath(path), `<${typeof value}>`);
    } else facts.set(formatPath(path), quiet(JSON.stringify(value)));
  };
  visit(message, []);
  return facts;
}

/** An `id` among a tool's arguments is data, and a difference in it matters. */
function isProtocolsOwnId(path: JsonPath): boolean {
  const own = path.length <= 2 || ["_meta", "task"].includes(String(path.at(-2)));
  return own && OPAQUE_MEMBERS.test(String(path.at(-1)));
}

const SETS = [...SET_KEYWORDS, "supportedVersions", "supported"];

/** Tools and the like go by name, and a set's members by value, so that one more shifts no other. */
function membersOf(value: object, key: unknown): [string | number, Json | undefined][] {
  if (!Array.isArray(value)) return Object.entries(value) as [string, Json][];
  const items = value as Json[];
  const isSet = SETS.includes(String(key));
  const names = items.map((item) =>
    isSet && !isObject(item)
      ? typeof item === "string"
        ? item
        : canonical(item)
      : (stringAt(item, "name") ?? stringAt(item, "uri")),
  );
  const named = !names.includes(undefined) && new Set(names).size === names.length;
  return items.map((item, index) => [named ? String(names[index]) : index, item]);
}
