/** Compares the keywords that hold no subschema: types, enums, bounds and patterns. */
import { brief, isObject, type Json, type JsonObject } from "../../wire/json.ts";
import { canonical, type KeywordChange } from "./difference.ts";

const LOWER = ["minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties"];
const UPPER = ["maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties"];
const DEMANDS = ["pattern", "format", "multipleOf", "uniqueItems"];

export const VALUE_KEYWORDS = ["type", "enum", "const", ...LOWER, ...UPPER, ...DEMANDS];

const TYPES = ["array", "boolean", "integer", "null", "number", "object", "string"];
const LISTED = 8;

function typeOf(value: Json): string {
  if (value === null) return "null";
  if (typeof value === "number") return Number.isInteger(value) ? "integer" : "number";
  return Array.isArray(value) ? "array" : isObject(value) ? "object" : typeof value;
}

/** The only values that it allows, if it lists them. */
export function valuesOf(schema: JsonObject): Map<string, Json> | undefined {
  const { const: only, enum: listed } = schema;
  const values = Array.isArray(listed) ? listed : only === undefined ? undefined : [only];
  const allowed = values?.filter((one) => only === undefined || canonical(one) === canonical(only));
  return allowed && new Map(allowed.map((value) => [canonical(value), value]));
}

function declaredTypes({ type = TYPES }: JsonObject): Json[] {
  const types = [type].flat();
  return types.includes("number") ? [...types, "integer"] : types;
}

/** Whether `to` lacks a type that a value of `from` may have. */
function losesType(from: JsonObject, to: JsonObject): boolean {
  const used = [...(valuesOf(from)?.values() ?? [])].map(typeOf);
  const possible = declaredTypes(from).filter(
    (type) => !valuesOf(from) || used.includes(type as string),
  );
  return possible.some((type) => !declaredTypes(to).includes(type));
}

function types(a: JsonObject, b: JsonObject): KeywordChange[] {
  const [narrows, widens] = [losesType(a, b), losesType(b, a)];
  if (!narrows && !widens) return [];
  const name = ({ type = "any" }: JsonObject) =>
    [type]
      .flat()
      .map((one) => (typeof one === "string" ? one : brief(one)))
      .join(" or ");
  const effect = narrows && widens ? "other" : narrows ? "narrows" : "widens";
  return [[effect, `changed its type from ${name(a)} to ${name(b)}`]];
}

function listOf(values: Json[]): string {
  const more = values.length > LISTED ? ` and ${values.length - LISTED} more` : "";
  return (
    values
      .slice(0, LISTED)
      .map((value) => brief(value))
      .join(", ") + more
  );
}

function values(a: JsonObject, b: JsonObject): KeywordChange[] {
  const [before, after] = [valuesOf(a), valuesOf(b)];
  if (!before) return after ? [["narrows", `now allows only ${listOf([...after.values()])}`]] : [];
  if (!after) return [["widens", "is no longer limited to a list of values"]];
  const lost = [...before].filter(([key]) => !after.has(key)).map(([, value]) => value);
  const gained = [...after].filter(([key]) => !before.has(key)).map(([, value]) => value);
  const found: KeywordChange[] = [];
  if (lost.length > 0) found.push(["narrows", `no longer allows ${listOf(lost)}`]);
  if (gained.length > 0) found.push(["widens", `now also allows ${listOf(gained)}`]);
  return found;
}

function keyword(name: string, before: Json | undefined, after: Json | undefined): KeywordChange[] {
  const idle = (value: Json | undefined) =>
    value === undefined || value === false || (value === 0 && /^min[A-Z]/.test(name));
  if (canonical(before) === canonical(after) || (idle(before) && idle(after))) return [];
  if (idle(before)) return [["narrows", `now has ${name} ${brief(after)}`]];
  if (idle(after)) return [["widens", `no longer has ${name} ${brief(before)}`]];
  const text = `changed ${name} from ${brief(before)} to ${brief(after)}`;
  if (typeof before !== "number" || typeof after !== "number" || DEMANDS.includes(name))
    return [["other", text]];
  return [[after > before === LOWER.includes(name) ? "narrows" : "widens", text]];
}

export function compareValues(a: JsonObject, b: JsonObject): KeywordChange[] {
  return [
    ...types(a, b),
    ...values(a, b),
    ...[...LOWER, ...UPPER, ...DEMANDS].flatMap((name) => keyword(name, a[name], b[name])),
  ];
}
