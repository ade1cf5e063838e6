/** Rewrites a schema so that the library reads it in the way that we ask for. */
import { objectAt, type Json, type JsonObject } from "../../wire/json.ts";
import type { Dialect } from "../dialects.ts";
import { flawInSchema } from "../validity.ts";

/**
 * Ajv is the validator of the TypeScript SDK's client. Beyond the standard it enforces `format`,
 * the siblings of `$ref` in the drafts, and `dependencies` after them, and it divides in binary.
 */
export type SchemaReading = "standard" | "ajv";

/** Changes the schema in place. */
export function rewritten(root: JsonObject, dialect: Dialect, reading: SchemaReading): JsonObject {
  const isDraft = dialect.startsWith("draft");
  const subschemas: JsonObject[] = [];
  flawInSchema(root, dialect, (subschema) => subschemas.push(subschema));
  for (const schema of subschemas) {
    // The library would follow a `$ref` within an example, and let a schema redefine a dialect.
    for (const name of ["default", "examples", "$vocabulary"]) delete schema[name];
    if (isDraft && typeof schema.$ref === "string") moveReference(schema, reading);
    if (!isDraft && reading === "ajv") enforceDependencies(schema);
  }
  root.$schema = isDraft
    ? `http://json-schema.org/${dialect}/schema#`
    : `https://json-schema.org/draft/${dialect}/schema`;
  return root;
}

function addPart(schema: JsonObject, part: Json): void {
  schema.allOf = [...(Array.isArray(schema.allOf) ? schema.allOf : []), part];
}

/** The drafts ignore the siblings of `$ref`, but a pointer may still lead to definitions there. */
function moveReference(schema: JsonObject, reading: SchemaReading): void {
  const { $ref } = schema;
  for (const name of Object.keys(schema)) {
    const kept = reading === "ajv" ? name !== "$ref" : name === "definitions" || name === "$defs";
    if (!kept) delete schema[name];
  }
  addPart(schema, { $ref });
}

function enforceDependencies(schema: JsonObject): void {
  for (const [name, needs] of Object.entries(objectAt(schema, "dependencies") ?? {})) {
    const keyword = Array.isArray(needs) ? "dependentRequired" : "dependentSchemas";
    addPart(schema, { [keyword]: { [name]: needs } });
  }
}
