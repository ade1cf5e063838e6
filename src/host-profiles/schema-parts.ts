/** The parts of an input schema that a model would read. */
import { keywordsOf } from "../json-schema/keywords.ts";
import { arrayAt, at, isObject, type Json, type JsonObject, type JsonPath } from "../wire/json.ts";

export interface SchemaPart {
  schema: JsonObject;
  path: JsonPath;
}

export const COMBINATORS = ["anyOf", "oneOf", "allOf"];
const DEFINITIONS = ["$defs", "definitions"];

/** Keywords that tell a model nothing about the arguments, or that are judged by themselves. */
export const UNCOUNTED = [...DEFINITIONS, "$schema", "$id", "$comment", "title", "description"];

/** The root and its subschemas, but for unused definitions and what is under a `skipped` keyword. */
export function partsOf(root: Json | undefined, skipped: readonly string[] = []): SchemaPart[] {
  const parts: SchemaPart[] = [];
  const seen = new Set<Json>();
  const queue: [Json | undefined, JsonPath][] = [[root, []]];
  for (const [schema, path] of queue) {
    if (!isObject(schema) || seen.has(schema)) continue;
    seen.add(schema);
    parts.push({ schema, path });
    for (const [name, value = null] of Object.entries(schema)) {
      if (DEFINITIONS.includes(name) || skipped.includes(name)) continue;
      const keyword = keywordsOf("2019-09").get(name) ?? keywordsOf("2020-12").get(name);
      const holds = keyword?.accepts(value) && keyword.holds?.(value);
      if (holds === "itself") queue.push([value, [...path, name]]);
      if (holds !== "members") continue;
      const members = Array.isArray(value) ? value.entries() : Object.entries(value as JsonObject);
      for (const [step, member] of members) queue.push([member, [...path, name, step]]);
    }
    if (typeof schema.$ref === "string" && schema.$ref.startsWith("#/")) {
      const steps = schema.$ref.split("/").slice(1);
      const target = steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
      queue.push([at(root, ...target), target]);
    }
  }
  return parts;
}

export const typesOf = ({ type }: JsonObject): Json[] => (type === undefined ? [] : [type].flat());

export const lacksItems = (schema: JsonObject) =>
  typesOf(schema).includes("array") && schema.items === undefined;

/** Whether a schema requires a property that its own `additionalProperties: false` forbids. */
export function isUnsatisfiable(root: Json | undefined): boolean {
  if (at(root, "additionalProperties") !== false || at(root, "patternProperties")) return false;
  const blocked = (schema: Json | undefined): boolean =>
    arrayAt(schema, "required").some(
      (name) => typeof name === "string" && at(root, "properties", name) === undefined,
    ) ||
    arrayAt(schema, "allOf").some(blocked) ||
    ["anyOf", "oneOf"].some((name) => {
      const branches = arrayAt(schema, name);
      return branches.length > 0 && branches.every(blocked);
    });
  return blocked(root);
}

export const allowsMore = (root: Json | undefined) =>
  (at(root, "additionalProperties") ?? false) !== false;
