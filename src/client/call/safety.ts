/** Whether a call can be sent twice, and what to check with when it cannot. */
import { arrayAt, at, objectAt, stringAt, type Json, type JsonObject } from "../../wire/json.ts";

export type Safety =
  | { kind: "read-only" }
  | { kind: "idempotency-key"; field: string }
  /** `unused` is a key that the schema declares and the arguments lack. */
  | { kind: "none"; unused?: string };

/** `request_id` and `client_token` are left out: as often they name a record or a credential. */
const KEY =
  /^(x)?(idempoten(cy|ce|t)(key|token|id)|clientrequesttoken|dedup(e|lication)?(key|id|token))$/;

const isReadOnly = (tool: JsonObject) => at(tool, "annotations", "readOnlyHint") === true;

/** `named` is the user's own field, with dots for one that is nested. */
export function safetyOf(listed: JsonObject[], args: JsonObject, named?: string): Safety {
  // A name that is listed twice may reach either tool.
  if (listed.every(isReadOnly)) return { kind: "read-only" };
  const usual = Object.keys(propertiesOf(listed[0]?.inputSchema)).filter((name) =>
    KEY.test(name.toLowerCase().replace(/[-_ ]/g, "")),
  );
  const declared = [...(named === undefined ? [] : [named]), ...usual].filter((field) =>
    listed.every((tool) => declares(tool, field)),
  );
  const field = declared.find((name) => isKey(at(args, name) ?? at(args, ...name.split("."))));
  return field === undefined
    ? { kind: "none", unused: declared[0] }
    : { kind: "idempotency-key", field };
}

const isKey = (value: Json | undefined) =>
  typeof value === "number" || (typeof value === "string" && value.trim() !== "");

export function declares({ inputSchema }: JsonObject, field: string): boolean {
  const within = (schema: Json | undefined, name: string) =>
    at(propertiesOf(schema, inputSchema), name);
  return Boolean(within(inputSchema, field) ?? field.split(".").reduce(within, inputSchema));
}

/** The properties that a schema declares, itself or through `allOf` and local references. */
export function propertiesOf(schema: unknown, root = schema, depth = 0): JsonObject {
  const reference = stringAt(schema, "$ref");
  const target = reference?.startsWith("#/") ? [at(root, ...reference.split("/").slice(1))] : [];
  const parts = depth < 3 ? [...target, ...arrayAt(schema, "allOf").slice(0, 16)] : [];
  return parts.reduce<JsonObject>(
    (all, part) => ({ ...propertiesOf(part, root, depth + 1), ...all }),
    objectAt(schema, "properties") ?? {},
  );
}

const FILLER =
  /^(a|an|the|of|to|and|or|in|on|for|that|with|by|is|are|be|it|each|one|all|have|been|from|thi)$/;
const MOST_SUGGESTED = 3;

function wordsOf(text = ""): Set<string> {
  const words = text
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}]+/u);
  return new Set(
    words
      .map((word) => word.replace(/(?<=..)(ies|y|s)$/, ""))
      .filter((word) => word && !FILLER.test(word)),
  );
}

/** The read-only tools most likely to show whether a call took effect, best first. */
export function toolsToCheckWith(
  tool: JsonObject,
  args: JsonObject,
  tools: JsonObject[],
): string[] {
  const about = (one: JsonObject) => ({
    name: wordsOf(stringAt(one, "name")),
    description: wordsOf(stringAt(one, "description")),
  });
  const shared = (a: Set<string>, b: Set<string>) =>
    Math.min(3, [...a].filter((word) => b.has(word)).length);
  const own = about(tool);
  const score = (other: JsonObject) => {
    const { name, description } = about(other);
    const needs = arrayAt(other, "inputSchema", "required");
    const callable = needs.every(
      (field) => typeof field === "string" && Object.hasOwn(args, field),
    );
    return (
      10 * shared(own.name, name) +
      2 * (shared(own.name, description) + shared(own.description, name)) +
      shared(own.description, description) / 2 +
      (callable ? 1 + Math.min(needs.length, 1) : 0) +
      shared(name, wordsOf("get list read search status")) / 2
    );
  };
  const mayWrite = new Set(tools.filter((other) => !isReadOnly(other)).map(({ name }) => name));
  return tools
    .filter(({ name }) => !mayWrite.has(name))
    .map((other) => ({ name: stringAt(other, "name"), score: score(other) }))
    .sort((a, b) => b.score - a.score)
    .flatMap(({ name }) => name ?? [])
    .slice(0, MOST_SUGGESTED);
}
