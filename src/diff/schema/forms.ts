/** Brings the ways in which generators spell one schema to one form. */
import { resolveLocal } from "../../json-schema/pointer.ts";
import { arrayAt, isObject, objectAt, type Json, type JsonObject } from "../../wire/json.ts";
import { VALUE_KEYWORDS, valuesOf } from "./values.ts";

export const UNEVALUATED = ["unevaluatedProperties", "unevaluatedItems"];

/** We compare these as wholes, and cannot tell what a change of one does. */
export const OPAQUE_KEYWORDS = [
  ...["allOf", "oneOf", "not", "if", "then", "else", "$ref", "$dynamicRef", "$recursiveRef"],
  ...["prefixItems", "additionalItems", "contains", "minContains", "maxContains", "nullable"],
  ...[
    "patternProperties",
    "propertyNames",
    "dependencies",
    "dependentRequired",
    "dependentSchemas",
  ],
  ...UNEVALUATED,
];

const STRUCTURE = ["properties", "required", "additionalProperties", "items", "anyOf"];
const CONSTRAINTS = new Set([...VALUE_KEYWORDS, ...OPAQUE_KEYWORDS, ...STRUCTURE]);
const MOST_HOPS = 32;

export const constraintsOf = (schema: JsonObject) =>
  Object.keys(schema).filter((name) => CONSTRAINTS.has(name) && schema[name] !== undefined);

export const without = (schema: JsonObject, name: string): JsonObject =>
  Object.fromEntries(Object.entries(schema).filter(([other]) => other !== name));

const asObject = (schema: Json | undefined): JsonObject =>
  isObject(schema) ? schema : schema === false ? { enum: [] } : {};

/** No value fits two of them, because each has values of its own, or of its own in one member. */
function areDisjoint(branches: JsonObject[]): boolean {
  const differ = (schemas: (JsonObject | undefined)[]) => {
    const sets = schemas.map((schema) => (schema && !schema.$ref ? valuesOf(schema) : undefined));
    const all = sets.flatMap((set) => [...(set?.keys() ?? [])]);
    return sets.every(Boolean) && new Set(all).size === all.length;
  };
  const tag = (branch: JsonObject, name: Json) =>
    branch.type === "object" &&
    typeof name === "string" &&
    arrayAt(branch, "required").includes(name)
      ? objectAt(branch, "properties", name)
      : undefined;
  return (
    differ(branches) ||
    arrayAt(branches[0], "required").some((name) => differ(branches.map((one) => tag(one, name))))
  );
}

/** Follows a lone `$ref`, and unwraps a lone `allOf` of one schema. */
function unwrapped(given: Json | undefined, root: Json): JsonObject {
  let schema = asObject(given);
  for (let hops = 0; hops < MOST_HOPS; hops++) {
    const [only, ...others] = constraintsOf(schema);
    const { $ref, allOf } = schema;
    let inner: Json | undefined;
    if (only === "$ref" && typeof $ref === "string") inner = resolveLocal(root, $ref);
    else if (only === "allOf" && Array.isArray(allOf) && allOf.length === 1) inner = allOf[0];
    if (!only || others.length > 0 || inner === undefined) break;
    schema = { ...asObject(inner), ...without(schema, only) };
  }
  return schema;
}

export function plainForm(given: Json | undefined, root: Json): JsonObject {
  const schema = unwrapped(given, root);
  const { oneOf, anyOf } = schema;
  const isUnion =
    Array.isArray(oneOf) && !anyOf && areDisjoint(oneOf.map((one) => unwrapped(one, root)));
  return isUnion ? { ...without(schema, "oneOf"), anyOf: oneOf } : schema;
}

export const isUnion = (schema: JsonObject) => constraintsOf(schema).join() === "anyOf";

/** The alternatives of a schema, of which a value has to fit one. */
export function branchesOf(schema: JsonObject, root: Json): JsonObject[] {
  const members = isUnion(schema) ? arrayAt(schema, "anyOf") : [schema];
  return members
    .map((member) => plainForm(member, root))
    .flatMap((one) =>
      Array.isArray(one.type) ? one.type.map((type) => ({ ...one, type })) : [one],
    );
}
