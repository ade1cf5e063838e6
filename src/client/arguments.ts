/** Makes the smallest arguments that a tool's schema asks for. None of them names a real host. */
import { runInNewContext } from "node:vm";
import { arrayAt, at, isObject, objectAt, type Json, type JsonObject } from "../wire/json.ts";

/** Any string might be taken for a host, so even the plain one is under `.invalid` (RFC 2606). */
export const NOWHERE = "mcp-witness.invalid";

const MAX_NESTING = 8;
const MAX_VALUES = 500;
const MAX_LENGTH = 1000;

const FORMATS: Record<string, string> = {
  date: "2026-01-01",
  "date-time": "2026-01-01T00:00:00Z",
  time: "00:00:00Z",
  duration: "PT1S",
  uuid: "00000000-0000-4000-8000-000000000000",
  byte: "AA==",
};
const URL_WORDS = /\b(ur[li]s?|iri|links?|href|endpoints?|website|webhook|origin|https?)\b/;
const HOST_WORDS = /\b(host(name)?s?|domains?|servers?|address(es)?|ip(v[46])?|proxy)\b/;
/** Left to their defaults, such arguments make a call run long. */
const LENGTHY = /\b(duration|seconds|delay|sleep|wait|steps)\b/;
const LOOKS_REMOTE = /:\/\/|^\/\/|^[\w@.-]+\.\w{2,}(:\d+)?(\/|$)|^[\d.]{7,}|^localhost\b|::/i;

class Unmakeable extends Error {}

interface Place {
  root: unknown;
  name: string;
  depth: number;
  budget: { values: number };
}

/** Undefined when no harmless value fits, for example where an IP address is required. */
export function argumentsFor(inputSchema: unknown): JsonObject | undefined {
  const made = valueFor(inputSchema, "", inputSchema);
  return made === undefined || isObject(made) ? made : {};
}

/** A harmless value for one argument. */
export function valueFor(schema: unknown, name: string, root: unknown = schema): Json | undefined {
  try {
    return make(schema, { root, name, depth: 0, budget: { values: MAX_VALUES } });
  } catch (error) {
    if (error instanceof Unmakeable) return undefined;
    throw error;
  }
}

/** Whether an argument's name says that it sets how long a call runs. */
export function isLengthy(name: string): boolean {
  return LENGTHY.test(wordsOf(name));
}

function make(given: unknown, place: Place): Json {
  if (given === false || place.depth > MAX_NESTING || --place.budget.values < 0) {
    throw new Unmakeable();
  }
  const schema = flattened(given, place.root);
  const fixed = schema.const === undefined ? arrayAt(schema, "enum") : [schema.const];
  if (fixed.length > 0) return first(fixed.filter(isHarmless));
  const types = [schema.type ?? []].flat();
  switch (types.find((type) => type !== "null") ?? types[0] ?? (schema.properties && "object")) {
    case "object":
      return objectFor(schema, place);
    case "array":
      return arrayFor(schema, place);
    case "integer":
      return numberFor(schema, place.name, true);
    case "number":
      return numberFor(schema, place.name, false);
    case "boolean":
      return false;
    case "null":
      return null;
    default:
      return stringFor(schema, place.name);
  }
}

/** The schema with its local reference, its `allOf` and its first alternative merged in. */
function flattened(given: unknown, root: unknown, depth = 0): JsonObject {
  if (!isObject(given) || depth > 3) return {};
  const { $ref } = given;
  const steps = typeof $ref === "string" && /^#(\/|$)/.test($ref) && $ref.split("/").slice(1);
  const target = steps && at(root, ...steps.map((s) => s.replace(/~1/g, "/").replace(/~0/g, "~")));
  const choices = [...arrayAt(given, "anyOf"), ...arrayAt(given, "oneOf")];
  const choice = choices.find((other) => at(other, "type") !== "null") ?? choices[0];
  return [target, ...arrayAt(given, "allOf").slice(0, 8), choice]
    .map((part) => flattened(part, root, depth + 1))
    .reduce(
      (whole, part) => ({
        ...part,
        ...whole,
        ...((part.properties ?? part.required) && {
          properties: { ...objectAt(part, "properties"), ...objectAt(whole, "properties") },
          required: [...arrayAt(part, "required"), ...arrayAt(whole, "required")],
        }),
      }),
      given,
    );
}

function objectFor(schema: JsonObject, place: Place): JsonObject {
  const properties = objectAt(schema, "properties") ?? {};
  const lengthy = Object.keys(properties).filter(
    (name) =>
      isLengthy(name) &&
      ["integer", "number"].some((type) => type === at(properties, name, "type")),
  );
  const required = arrayAt(schema, "required").filter((name) => typeof name === "string");
  return Object.fromEntries(
    [...required, ...lengthy].map((name) => [
      name,
      make(at(properties, name), { ...place, name, depth: place.depth + 1 }),
    ]),
  );
}

function arrayFor(schema: JsonObject, place: Place): Json[] {
  const tuple = [...arrayAt(schema, "prefixItems"), ...arrayAt(schema, "items")];
  const usual = place.depth < 3 ? 1 : 0;
  const wanted = Math.max(numberAt(schema, "minItems") ?? usual, tuple.length);
  const length = Math.min(wanted, numberAt(schema, "maxItems") ?? Infinity, MAX_VALUES + 1);
  return Array.from({ length }, (_, index) =>
    make(tuple[index] ?? schema.items, { ...place, depth: place.depth + 1 }),
  );
}

function numberFor(schema: JsonObject, name: string, whole: boolean): number {
  const step = numberAt(schema, "multipleOf") || (whole ? 1 : 0);
  const above = numberAt(schema, "exclusiveMinimum") ?? -Infinity;
  const below = numberAt(schema, "exclusiveMaximum") ?? Infinity;
  const least = numberAt(schema, "minimum") ?? above;
  const most = numberAt(schema, "maximum") ?? below;
  const short = isLengthy(name) && !/steps/i.test(name) && !whole ? [0.01] : [];
  return first(
    [...short, 1, least, least + (step || 1), (least + most) / 2, most, most - (step || 1)]
      .map((value) => (step ? Math.ceil(value / step) * step : value))
      .filter((value) => value >= least && value <= most && value > above && value < below),
  );
}

function stringFor(schema: JsonObject, name: string): string {
  const format = typeof schema.format === "string" ? schema.format : "";
  if (Object.hasOwn(FORMATS, format)) return FORMATS[format] ?? "";
  if (/^ipv[46]$/.test(format)) throw new Unmakeable();
  const least = Math.min(numberAt(schema, "minLength") ?? 0, MAX_LENGTH);
  const most = numberAt(schema, "maxLength") ?? Infinity;
  const hosts = [NOWHERE.padStart(least, "x"), "x.invalid"];
  const urls = hosts.map((host) => `https://${host}`);
  const named = wordsOf(`${name} ${format}`);
  const about = `${named} ${typeof schema.description === "string" ? wordsOf(schema.description) : ""}`;
  const remote = URL_WORDS.test(about) || HOST_WORDS.test(about);
  const offered = [schema.default, ...arrayAt(schema, "examples")];
  const plain = [...offered.filter(isHarmless), "a", "1", "A"].flatMap((text) =>
    typeof text === "string" ? text.padEnd(least, text) : [],
  );
  const preferred = /\be?mail\b/.test(named)
    ? hosts.map((host) => `nobody@${host}`)
    : URL_WORDS.test(named) || (URL_WORDS.test(about) && !HOST_WORDS.test(named))
      ? urls
      : hosts;
  return first(
    [...preferred, ...urls, ...hosts, ...(remote ? [] : plain)].filter(
      (text) => text.length >= least && text.length <= most && matches(schema.pattern, text),
    ),
  );
}

/** A peer's pattern may never finish, so it runs under a time limit. */
function matches(pattern: Json | undefined, text: string): boolean {
  if (typeof pattern !== "string") return true;
  try {
    const test = "new RegExp(pattern).test(text)";
    return runInNewContext(test, { pattern, text }, { timeout: 100 }) === true;
  } catch {
    return false;
  }
}

function isHarmless(value: Json | undefined): boolean {
  if (typeof value === "string") return !LOOKS_REMOTE.test(value) || value.endsWith(".invalid");
  return typeof value !== "object" || value === null || Object.values(value).every(isHarmless);
}

/** `baseURL` and `base_url` both become "base url". */
function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .replace(/_/g, " ")
    .toLowerCase();
}

function numberAt(schema: JsonObject, keyword: string): number | undefined {
  const value = schema[keyword];
  return typeof value === "number" ? value : undefined;
}

function first<T>(candidates: T[]): T {
  if (candidates.length === 0) throw new Unmakeable();
  return candidates[0] as T;
}

/** Values for the arguments that a listed prompt requires. */
export function requiredArguments(prompt: JsonObject): Record<string, string> {
  const required = arrayAt(prompt, "arguments").filter((each) => at(each, "required") === true);
  return Object.fromEntries(
    required.filter(isObject).map(({ name, description }) => {
      const key = typeof name === "string" ? name : "";
      return [key, valueFor({ type: "string", description }, key) as string];
    }),
  );
}
