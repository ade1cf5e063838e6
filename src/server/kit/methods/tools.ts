import { has } from "../../../spec/revisions.ts";
import {
  at,
  arrayAt,
  brief,
  isObject,
  objectAt,
  type Json,
  type JsonObject,
} from "../../../wire/json.ts";
import type { Call } from "../call.ts";
import { toolError } from "../definition.ts";
import { NoInput } from "../input.ts";
import { invalidParams } from "../rpc.ts";
import { page } from "./pagination.ts";

export function listTools(call: Call): JsonObject {
  const structured = has(call.revision, "structuredContent");
  const listings = call.server.definition.tools.map(({ listing }) =>
    structured ? listing : { ...listing, outputSchema: undefined },
  );
  return page(call, "tools", listings);
}

export async function callTool(call: Call): Promise<JsonObject> {
  const { name, arguments: args = {} } = call.params;
  const tool = call.server.definition.tools.find(({ listing }) => listing.name === name);
  if (!tool) throw invalidParams(`Unknown tool: ${brief(name)}`);
  if (!isObject(args)) throw invalidParams("arguments must be an object.");
  const flaw = flawInArguments(args, tool.listing.inputSchema);
  if (flaw) return toolError(flaw);
  try {
    const result = await tool.run(args, call);
    if (has(call.revision, "structuredContent")) return result;
    return { ...result, structuredContent: undefined };
  } catch (error) {
    if (error instanceof NoInput) return toolError(error.message);
    throw error;
  }
}

/**
 * Our tools take flat arguments, so this knows only the keywords that they use. A full validator
 * would also refuse the broken schemas that the demo's faults have to serve.
 */
function flawInArguments(args: JsonObject, schema: Json | undefined): string | undefined {
  const missing = arrayAt(schema, "required").find(
    (name) => typeof name === "string" && at(args, name) === undefined,
  );
  if (missing !== undefined) return `The argument ${brief(missing)} is required.`;
  for (const [name, value] of Object.entries(args)) {
    const property = at(schema, "properties", name);
    if (property === undefined && at(schema, "additionalProperties") === false) {
      const known = Object.keys(objectAt(schema, "properties") ?? {}).join(", ") || "none";
      return `There is no argument ${brief(name)}. The arguments are: ${known}.`;
    }
    const flaw = isObject(property) && flawInValue(value ?? null, property);
    if (flaw) return `The argument ${brief(name)} must be ${flaw}.`;
  }
  return undefined;
}

function flawInValue(value: Json, schema: JsonObject): string | undefined {
  const { type, enum: allowed, minimum, maximum } = schema;
  if (type && ![type].flat().some((name) => isOfType(value, name))) return `of type ${brief(type)}`;
  if (Array.isArray(allowed) && !allowed.includes(value)) return `one of ${brief(allowed)}`;
  if (typeof value !== "number") return undefined;
  if (typeof minimum === "number" && value < minimum) return `at least ${minimum}`;
  return typeof maximum === "number" && value > maximum ? `at most ${maximum}` : undefined;
}

function isOfType(value: Json, type: Json): boolean {
  if (type === "integer") return Number.isInteger(value);
  return type === (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);
}
