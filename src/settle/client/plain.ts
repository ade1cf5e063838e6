/** What the specification's shapes ask of a value, and the plainest value that they accept. */
import { has, type Revision } from "../../spec/revisions.ts";
import { METHODS } from "../../spec/shapes/methods.ts";
import { inRevision, object, oneOf, type Shape } from "../../spec/shapes/shape.ts";
import { at, isObject, type Json, type JsonObject } from "../../wire/json.ts";

/** The shapes that one value must fit, taken apart. */
export interface Demands {
  container?: "object" | "array";
  members: Map<string, { required: boolean; shapes: Shape[] }>;
  /** For each item of an array, and each member of a map. */
  each: Shape[];
  tests: ((value: unknown) => boolean)[];
}

export function demandsOn(value: unknown, shapes: readonly Shape[], revision: Revision): Demands {
  const demands: Demands = { members: new Map(), each: [], tests: [] };
  const demand = (name: string, required: boolean, shape: Shape) => {
    const known = demands.members.get(name) ?? { required, shapes: [] };
    demands.members.set(name, {
      required: required || known.required,
      shapes: [...known.shapes, shape],
    });
  };
  const visit = (given: Shape | undefined): void => {
    const shape = inRevision(given, revision);
    switch (shape?.kind) {
      case "value":
        return void demands.tests.push(shape.accepts);
      case "array":
        demands.container = "array";
        return void demands.each.push(shape.items);
      case "object":
        demands.container = "object";
        if (shape.rest) demands.each.push(shape.rest);
        for (const { name, required, shape: inner } of shape.members) {
          if (inRevision(inner, revision)) demand(name, required, inner);
        }
        return;
      case "tagged": {
        demands.container = "object";
        const tag = at(value, shape.tag);
        if (tag === undefined && shape.untagged) return visit(shape.untagged);
        const known = typeof tag === "string" && inRevision(shape.variants.get(tag), revision);
        const name = known ? tag : ([...shape.variants.keys()][0] ?? "");
        demand(shape.tag, true, oneOf(name));
        return visit(shape.variants.get(name));
      }
      case "choice":
        return visit(shape.choose(value));
      case "all":
        return shape.shapes.forEach(visit);
      case "topic":
        return visit(shape.shape);
      default:
    }
  };
  shapes.forEach(visit);
  return demands;
}

export function meets(value: unknown, { container, tests }: Demands): boolean {
  const isContainer = container === "array" ? Array.isArray(value) : isObject(value);
  return (!container || isContainer) && tests.every((accepts) => accepts(value));
}

const PLAIN_VALUES: Json[] = [
  ...["object", "text", "private", "user", "complete", "completed", "info", "2.0", 0, false, {}],
  ...["file:///plain", "text/plain", "AAAA", "2026-01-01T00:00:00Z"],
];

/** `word` is tried first where a string will do, so that names stay apart. */
export function plainOf(shapes: readonly Shape[], revision: Revision, word = "plain"): Json {
  const demands = demandsOn(undefined, shapes, revision);
  if (demands.container === "array") return [];
  const fits = (value: Json) => meets(value, demandsOn(value, shapes, revision));
  if (!demands.container) return [word, `file:///${word}`, ...PLAIN_VALUES].find(fits) ?? word;
  const required = [...demands.members].filter(([, member]) => member.required);
  return Object.fromEntries(
    required.map(([name, member]) => [name, plainOf(member.shapes, revision, word)]),
  );
}

/** The shapes of the result of a client's request. */
export function resultShapes(method: string, revision: Revision, result?: unknown): Shape[] {
  const typed = has(revision, "roundTrips") ? [object({ resultType: oneOf("complete") })] : [];
  const type = at(result, "resultType");
  if (type === "input_required" || type === "task") return [object({ resultType: oneOf(type) })];
  if (at(result, "task") !== undefined) return [object({ task: object() })];
  return [METHODS.client.get(method)?.result ?? object(), ...typed];
}

/** What a server with nothing special about it would answer. */
export function plainResult(method: string, revision: Revision): JsonObject {
  const particular: Record<string, JsonObject> = {
    initialize: { protocolVersion: revision, capabilities: { tools: {} } },
    "server/discover": { supportedVersions: [revision], capabilities: { tools: {} } },
    "tools/call": { content: [{ type: "text", text: "plain" }] },
  };
  const plain = plainOf(resultShapes(method, revision), revision) as JsonObject;
  return { ...plain, ...(Object.hasOwn(particular, method) && particular[method]) };
}
