/** The `x-mcp-header` annotations in a tool's input schema. */
import { isToken } from "./headers.ts";
import { isObject, type Json, type JsonObject, type JsonPath } from "./json.ts";

export type AnnotationFlaw =
  | "not-a-string"
  | "empty"
  | "control-character"
  | "not-a-token"
  | "duplicate"
  | "not-primitive"
  | "unreachable";

export interface Annotation {
  name: string;
  /** The path to the annotation within the schema. */
  path: JsonPath;
  /** The path to the annotated value within the arguments. */
  property: string[];
  schema: JsonObject;
  flaw?: AnnotationFlaw;
}

const KEYWORD = "x-mcp-header";
const PRIMITIVES: Json[] = ["string", "integer", "boolean"];
/** Keywords whose members are named by the author, so a member called `x-mcp-header` is none. */
const SCHEMA_MAPS = ["properties", "patternProperties", "$defs", "definitions", "dependentSchemas"];
const DATA = ["const", "default", "enum", "examples"];

export function annotationsIn(inputSchema: unknown): Annotation[] {
  const found: Annotation[] = [];
  const names = new Set<string>();

  const visit = (schema: unknown, path: JsonPath, property: string[] | undefined): void => {
    if (Array.isArray(schema)) schema.forEach((item, at) => visit(item, [...path, at], undefined));
    if (!isObject(schema)) return;
    for (const [key, value] of Object.entries(schema)) {
      if (key === KEYWORD) {
        const name = typeof value === "string" ? value : JSON.stringify(value);
        const flaw = flawOf(value, schema, property, names);
        names.add(name.toLowerCase());
        found.push({ name, path: [...path, key], property: property ?? [], schema, flaw });
      } else if (SCHEMA_MAPS.includes(key) && isObject(value)) {
        for (const [member, child] of Object.entries(value)) {
          const reached = key === "properties" && property ? [...property, member] : undefined;
          visit(child, [...path, key, member], reached);
        }
      } else if (typeof value === "object" && !DATA.includes(key)) {
        visit(value, [...path, key], undefined);
      }
    }
  };

  visit(inputSchema, [], []);
  return found;
}

function flawOf(
  value: Json | undefined,
  schema: JsonObject,
  property: string[] | undefined,
  names: Set<string>,
): AnnotationFlaw | undefined {
  if (typeof value !== "string") return "not-a-string";
  if (value === "") return "empty";
  if (/\p{Cc}/u.test(value)) return "control-character";
  if (!isToken(value)) return "not-a-token";
  if (names.has(value.toLowerCase())) return "duplicate";
  if (!property?.length) return "unreachable";
  // A null argument just omits the header, and a schema that names no type proves nothing.
  const types = [schema.type ?? []].flat().filter((type) => type !== "null");
  return types.every((type) => PRIMITIVES.includes(type)) ? undefined : "not-primitive";
}
