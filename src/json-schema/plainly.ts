/**
 * Proves the common case, a value that fits a schema of plain keywords, without loading the validator.
 * It errs in one direction only: `false` means "ask the validator".
 */
import { isObject, type Json, type JsonObject } from "../wire/json.ts";
import { resolveLocal } from "./pointer.ts";

const MAX_STEPS = 200_000;
const MAX_DEPTH = 200;

type Value = Json | undefined;
type Fits = (value: Value, schema: Value) => boolean;
type Test = (value: Value, rule: Value, schema: JsonObject, fits: Fits) => boolean;

function isOfType(value: Value, type: Value): boolean {
  if (type === "integer") return Number.isInteger(value);
  return type === (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
}

const numeric =
  (test: (value: number, bound: number) => boolean): Test =>
  (value, bound) =>
    typeof bound === "number" && (typeof value !== "number" || test(value, bound));
const annotation: Test = () => true;
const ANNOTATIONS =
  "$schema $comment $defs definitions title description default examples deprecated readOnly writeOnly";

const TESTS = new Map<string, Test>(
  Object.entries<Test>({
    ...Object.fromEntries(ANNOTATIONS.split(" ").map((name) => [name, annotation])),
    type: (value, type) =>
      Array.isArray(type) ? type.some((each) => isOfType(value, each)) : isOfType(value, type),
    format: (value) => typeof value !== "string",
    const: (value, only) => value === only,
    enum: (value, choices) => Array.isArray(choices) && choices.includes(value ?? null),
    minimum: numeric((value, bound) => value >= bound),
    maximum: numeric((value, bound) => value <= bound),
    exclusiveMinimum: numeric((value, bound) => value > bound),
    exclusiveMaximum: numeric((value, bound) => value < bound),
    // A character is one or two code units.
    minLength: (value, least) => typeof value !== "string" || value.length >= 2 * Number(least) - 1,
    maxLength: (value, most) => typeof value !== "string" || value.length <= Number(most),
    minItems: (value, least) => !Array.isArray(value) || value.length >= Number(least),
    maxItems: (value, most) => !Array.isArray(value) || value.length <= Number(most),
    items: (value, each, _, fits) => !Array.isArray(value) || value.every((v) => fits(v, each)),
    required: (value, names) =>
      !isObject(value) ||
      (Array.isArray(names) && names.every((name) => Object.hasOwn(value, name as string))),
    properties: (value, members, _, fits) =>
      !isObject(value) ||
      (isObject(members) &&
        Object.keys(value).every(
          (name) => !Object.hasOwn(members, name) || fits(value[name], members[name]),
        )),
    additionalProperties: (value, rest, { properties }, fits) =>
      !isObject(value) ||
      Object.keys(value).every(
        (name) =>
          (isObject(properties) && Object.hasOwn(properties, name)) || fits(value[name], rest),
      ),
    propertyNames: (value, each, _, fits) =>
      !isObject(value) || Object.keys(value).every((name) => fits(name, each)),
    anyOf: (value, branches, _, fits) =>
      Array.isArray(branches) && branches.some((branch) => fits(value, branch)),
    allOf: (value, parts, _, fits) =>
      Array.isArray(parts) && parts.every((part) => fits(value, part)),
  }),
);

export function plainlyFits(instance: Json, root: JsonObject): boolean {
  let steps = 0;
  let depth = 0;

  const holds = (value: Value, schema: JsonObject, name: string): boolean => {
    const rule = schema[name];
    if (name === "$ref") return typeof rule === "string" && fits(value, resolveLocal(root, rule));
    return TESTS.get(name)?.(value, rule, schema, fits) ?? name.startsWith("x-");
  };

  const fits: Fits = (value, schema) => {
    if (!isObject(schema)) return schema === true;
    if (++steps > MAX_STEPS || depth > MAX_DEPTH) return false;
    depth++;
    const fit = Object.keys(schema).every((name) => holds(value, schema, name));
    depth--;
    return fit;
  };

  return fits(instance, root);
}
