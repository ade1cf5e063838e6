/**
 * Whether a schema is valid in a dialect. Loading the validator and compiling a meta-schema would take longer
 * than the rest of a quick check, so this reads a table, which the tests hold against ajv.
 */
import { isObject, type Json, type JsonObject, type JsonPath } from "../wire/json.ts";
import type { Dialect } from "./dialects.ts";
import { isNames, keywordsOf } from "./keywords.ts";

export interface SchemaFlaw {
  path: JsonPath;
  /** Completes "must be …". */
  expected: string;
  found: Json | undefined;
}

/** The path is only valid during the call. */
export type Visitor = (subschema: JsonObject, path: JsonPath) => void;

/** The first flaw. Each subschema before it goes to `visit`. */
export function flawInSchema(
  root: Json,
  dialect: Dialect,
  visit?: Visitor,
): SchemaFlaw | undefined {
  const keywords = keywordsOf(dialect);
  const path: (string | number)[] = [];
  const flaw = (expected: string, found: Json | undefined) => ({ path, expected, found });

  const walk = (schema: Json | undefined): SchemaFlaw | undefined => {
    if (typeof schema === "boolean" && dialect !== "draft-04") return undefined;
    if (!isObject(schema)) return flaw("a schema", schema);
    visit?.(schema, path);
    for (const name in schema) {
      const keyword = keywords.get(name);
      if (!keyword) continue;
      const value = schema[name] ?? null;
      path.push(name);
      if (!keyword.accepts(value)) return flaw(keyword.expected, value);
      const holds = keyword.holds?.(value);
      const found = holds === "itself" ? walk(value) : holds && walkEach(value, keyword.orNames);
      if (found) return found;
      path.pop();
    }
    return undefined;
  };

  const walkEach = (holder: Json, orNames = false): SchemaFlaw | undefined => {
    const members = Array.isArray(holder) ? holder.entries() : Object.entries(holder as JsonObject);
    for (const [step, member] of members) {
      path.push(step);
      const found = orNames && isNames(member) ? undefined : walk(member);
      if (found) return found;
      path.pop();
    }
    return undefined;
  };

  return walk(root);
}
