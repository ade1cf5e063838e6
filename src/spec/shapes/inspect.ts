/** Holds a value against a shape. */
import type { Revision } from "../revisions.ts";
import { inRevision, wordsFor, type ShapeMember, type Shape, type Topic } from "./shape.ts";

type Path = (string | number)[];
type Fields = Record<string, unknown>;

export interface Flaw {
  path: Path;
  /** Completes "must be …". */
  expected: string;
  /** Undefined when a required member is missing. */
  found: unknown;
  /** The member could have been left out. */
  optional: boolean;
}

/** Each topic that the value touches, with its first flaw if it has one. */
export type Inspection = Map<Topic, Flaw | undefined>;

export function inspect(value: unknown, shape: Shape, revision: Revision): Inspection {
  const inspector = new Inspector(revision);
  inspector.visit(value, shape, "structure", false);
  return inspector.topics;
}

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** No shape refers to itself, so the depth of this recursion does not depend on the value. */
class Inspector {
  readonly topics: Inspection = new Map([["structure", undefined]]);
  private readonly path: Path = [];

  constructor(private readonly revision: Revision) {}

  visit(value: unknown, shape: Shape, topic: Topic, optional: boolean): void {
    switch (shape.kind) {
      case "value":
        if (value === undefined || !shape.accepts(value)) {
          this.flaw(topic, shape.expected, value, optional);
        }
        return;
      case "array":
        if (!Array.isArray(value)) return this.flaw(topic, "an array", value, optional);
        return value.forEach((item, index) => this.enter(index, item, shape.items, topic, false));
      case "object":
        if (!isFields(value)) return this.flaw(topic, "an object", value, optional);
        return this.members(value, shape.members, shape.rest, topic);
      case "tagged":
        if (!isFields(value)) return this.flaw(topic, "an object", value, optional);
        return this.variant(value, shape, topic);
      case "choice":
        return this.visit(value, shape.choose(value), topic, optional);
      case "all":
        return shape.shapes.forEach((part) => this.visit(value, part, topic, optional));
      case "revised": {
        const current = shape.shapes[this.revision];
        return current && this.visit(value, current, topic, optional);
      }
      case "topic":
        if (!this.topics.has(shape.topic)) this.topics.set(shape.topic, undefined);
        return this.visit(value, shape.shape, shape.topic, optional);
    }
  }

  private members(
    fields: Fields,
    members: ShapeMember[],
    rest: Shape | undefined,
    topic: Topic,
  ): void {
    for (const { name, required, shape } of members) {
      const member = fields[name];
      if (required || member !== undefined) this.enter(name, member, shape, topic, !required);
    }
    if (rest) for (const name in fields) this.enter(name, fields[name], rest, topic, false);
  }

  private variant(fields: Fields, shape: Shape & { kind: "tagged" }, topic: Topic): void {
    const { tag, variants, untagged } = shape;
    const name = fields[tag];
    const chosen = name === undefined ? untagged : variants.get(name as string);
    const variant = inRevision(chosen, this.revision);
    if (variant) return this.visit(fields, variant, topic, false);
    const known = [...variants.keys()].filter((key) =>
      inRevision(variants.get(key), this.revision),
    );
    this.path.push(tag);
    const isNew = topic === "structure" && typeof name === "string" && !variants.has(name);
    this.flaw(isNew ? "unknown-kind" : topic, wordsFor(known), name, untagged !== undefined);
    this.path.pop();
  }

  private enter(step: Path[0], value: unknown, shape: Shape, topic: Topic, optional: boolean) {
    this.path.push(step);
    this.visit(value, shape, topic, optional);
    this.path.pop();
  }

  private flaw(topic: Topic, expected: string, found: unknown, optional: boolean): void {
    if (this.topics.get(topic)) return;
    this.topics.set(topic, { path: [...this.path], expected, found, optional });
  }
}
