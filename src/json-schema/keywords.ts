/** What each dialect's meta-schema allows as the value of each keyword. */
import { isObject, type Json } from "../wire/json.ts";
import { DIALECTS, type Dialect } from "./dialects.ts";

export interface Keyword {
  /** Completes "must be …". */
  expected: string;
  accepts: (value: Json) => boolean;
  /** Where an accepted value holds subschemas: it is one, or each of its members is. */
  holds?: (value: Json) => "itself" | "members" | undefined;
  /** A member may be a list of property names in place of a subschema. */
  orNames?: boolean;
}

const TYPES = ["array", "boolean", "integer", "null", "number", "object", "string"];

const isString = (value: unknown) => typeof value === "string";
const isSet = (value: Json | undefined, test: (item: Json) => boolean): value is Json[] =>
  Array.isArray(value) && value.every(test) && new Set(value).size === value.length;
const isType = (value: Json) => TYPES.includes(value as string);
const isFilled = (value: Json) => Array.isArray(value) && value.length > 0;
export const isNames = (value: Json | undefined) => isSet(value, isString);

const plain = (expected: string, accepts: Keyword["accepts"]): Keyword => ({ expected, accepts });
const matching = (expected: string, pattern: RegExp) =>
  plain(expected, (value) => typeof value === "string" && pattern.test(value));

const text = plain("a string", isString);
const flag = plain("true or false", (value) => typeof value === "boolean");
const number = plain("a number", (value) => typeof value === "number");
const count = plain("an integer, 0 or more", (n) => Number.isInteger(n) && Number(n) >= 0);
const list = plain("an array", Array.isArray);
const anchor = matching("a plain name", /^[A-Za-z_][-\w.]*$/);

const schema: Keyword = { expected: "a schema", accepts: () => true, holds: () => "itself" };
const schemaOrFlag: Keyword = {
  ...schema,
  holds: (value) => (typeof value === "boolean" ? undefined : "itself"),
};
const schemas: Keyword = {
  expected: "an array of one or more schemas",
  accepts: isFilled,
  holds: () => "members",
};
const schemaMap: Keyword = { expected: "an object", accepts: isObject, holds: () => "members" };

/** What each dialect changes in the one before it. `undefined` drops a keyword. */
const CHANGES: Record<Dialect, Record<string, Keyword | undefined>> = {
  "draft-04": {
    id: text,
    $schema: text,
    title: text,
    description: text,
    type: plain(
      `one of ${TYPES.join(", ")}, or a list of them`,
      (value) => isType(value) || (isSet(value, isType) && isFilled(value)),
    ),
    enum: list,
    format: text,
    pattern: text,
    multipleOf: plain("a number above 0", (value) => typeof value === "number" && value > 0),
    minimum: number,
    maximum: number,
    exclusiveMinimum: flag,
    exclusiveMaximum: flag,
    minLength: count,
    maxLength: count,
    minItems: count,
    maxItems: count,
    minProperties: count,
    maxProperties: count,
    uniqueItems: flag,
    required: plain("an array of distinct strings", isNames),
    items: {
      expected: "a schema, or an array of one or more",
      accepts: (value) => !Array.isArray(value) || isFilled(value),
      holds: (value) => (Array.isArray(value) ? "members" : "itself"),
    },
    additionalItems: schemaOrFlag,
    additionalProperties: schemaOrFlag,
    properties: schemaMap,
    patternProperties: schemaMap,
    definitions: schemaMap,
    dependencies: { ...schemaMap, orNames: true },
    allOf: schemas,
    anyOf: schemas,
    oneOf: schemas,
    not: schema,
  },
  "draft-06": {
    id: undefined,
    $id: text,
    $ref: text,
    examples: list,
    exclusiveMinimum: number,
    exclusiveMaximum: number,
    contains: schema,
    propertyNames: schema,
  },
  "draft-07": {
    $comment: text,
    readOnly: flag,
    contentMediaType: text,
    contentEncoding: text,
    if: schema,
    then: schema,
    else: schema,
  },
  "2019-09": {
    $id: matching("a URI without a fragment", /^[^#]*#?$/),
    $anchor: matching("a plain name", /^[A-Za-z][-\w.:]*$/),
    $recursiveRef: text,
    $recursiveAnchor: flag,
    $defs: schemaMap,
    writeOnly: flag,
    deprecated: flag,
    minContains: count,
    maxContains: count,
    contentSchema: schema,
    dependentSchemas: schemaMap,
    dependentRequired: plain(
      "an object of arrays of distinct strings",
      (value) => isObject(value) && Object.values(value).every(isNames),
    ),
    unevaluatedItems: schema,
    unevaluatedProperties: schema,
  },
  "2020-12": {
    $anchor: anchor,
    $dynamicAnchor: anchor,
    $dynamicRef: text,
    $recursiveAnchor: undefined,
    additionalItems: undefined,
    prefixItems: schemas,
    items: {
      ...schema,
      expected: "one schema (a tuple goes in prefixItems)",
      accepts: (value) => !Array.isArray(value),
    },
  },
};

const tables = new Map<Dialect, Map<string, Keyword | undefined>>();

export function keywordsOf(dialect: Dialect): ReadonlyMap<string, Keyword | undefined> {
  let table = tables.get(dialect);
  if (!table) {
    const history = DIALECTS.slice(0, DIALECTS.indexOf(dialect) + 1);
    table = new Map(history.flatMap((each) => Object.entries(CHANGES[each])));
    tables.set(dialect, table);
  }
  return table;
}
