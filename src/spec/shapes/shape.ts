/** The small language in which the shapes of messages are written. */
import { span, type Revision } from "../revisions.ts";

/**
 * Parts of a shape that a clause of their own governs, and so a check of their own.
 * Everything else is `structure`.
 */
export type Topic =
  | "structure"
  | "base64"
  | "cache-hints"
  | "completion-limit"
  | "elicitation-form"
  | "elicitation-url"
  | "media-type"
  | "resource-uri"
  | "root-uri"
  | "timestamp"
  | "tool-schema"
  /** A kind of content, reference or request that no revision has, and an extension might. */
  | "unknown-kind"
  | "uri-template"
  | "whole-number";

export interface ShapeMember {
  name: string;
  required: boolean;
  shape: Shape;
}

export type Shape =
  /** A test of one value. `expected` completes "must be …". */
  | { kind: "value"; expected: string; accepts: (value: unknown) => boolean }
  | { kind: "array"; items: Shape }
  /** Members that are not named are free, unless `rest` gives their shape. */
  | { kind: "object"; members: ShapeMember[]; rest?: Shape }
  /** An object whose shape one member selects. */
  | { kind: "tagged"; tag: string; variants: Map<string, Shape>; untagged?: Shape }
  /** A union that the value itself decides, so that a flaw is named in the branch that was meant. */
  | { kind: "choice"; choose: (value: unknown) => Shape }
  | { kind: "all"; shapes: Shape[] }
  /** A member, variant or method that is absent from a revision is unknown to it. */
  | { kind: "revised"; shapes: Partial<Record<Revision, Shape>> }
  | { kind: "topic"; topic: Topic; shape: Shape };

/** A name that ends in `?` is optional. */
export type Members = Record<string, Shape>;

export function value(expected: string, accepts: (value: unknown) => boolean): Shape {
  return { kind: "value", expected, accepts };
}

export const anything = value("any JSON value", () => true);
export const string = value("a string", (found) => typeof found === "string");
export const number = value("a number", (found) => typeof found === "number");
const whole = value("an integer", Number.isInteger);
const wholeIfNumber = about("whole-number", whole);
/** schema.json says "integer" where the TypeScript source, which decides, takes any number. */
export const integer = choice((found) => (typeof found === "number" ? wholeIfNumber : whole));
export const boolean = value("true or false", (found) => typeof found === "boolean");
export const identifier = value(
  "a string or an integer",
  (found) => typeof found === "string" || Number.isInteger(found),
);
export const fraction = value(
  "a number from 0 to 1",
  (found) => typeof found === "number" && found >= 0 && found <= 1,
);

export function wordsFor(choices: readonly string[]): string {
  const quoted = choices.map((choice) => `"${choice}"`);
  return quoted.length === 1 ? quoted.join("") : `one of ${quoted.join(", ")}`;
}

export function oneOf(...choices: string[]): Shape {
  return value(wordsFor(choices), (found) => choices.includes(found as string));
}

export function array(items: Shape): Shape {
  return { kind: "array", items };
}

export function object(members: Members = {}): Shape {
  return {
    kind: "object",
    members: Object.entries(members).map(([key, shape]) => ({
      name: key.replace(/\?$/, ""),
      required: !key.endsWith("?"),
      shape,
    })),
  };
}

export function mapOf(rest: Shape): Shape {
  return { kind: "object", members: [], rest };
}

export function tagged(tag: string, variants: Record<string, Shape>, untagged?: Shape): Shape {
  return { kind: "tagged", tag, variants: new Map(Object.entries(variants)), untagged };
}

export function choice(choose: (value: unknown) => Shape): Shape {
  return { kind: "choice", choose };
}

export function all(...shapes: Shape[]): Shape {
  return { kind: "all", shapes };
}

export function about(topic: Topic, shape: Shape): Shape {
  return { kind: "topic", topic, shape };
}

/** Each shape holds from its revision until the next that is named; `undefined` ends it. */
export function revised(changes: Partial<Record<Revision, Shape | undefined>>): Shape {
  const shapes: Partial<Record<Revision, Shape>> = {};
  for (const [first, shape] of Object.entries(changes)) {
    for (const revision of span(first as Revision)) shapes[revision] = shape;
  }
  return { kind: "revised", shapes };
}

export const since = (first: Revision, shape: Shape) => revised({ [first]: shape });
export const legacy = (shape: Shape, first: Revision = "2024-11-05") =>
  revised({ [first]: shape, "2026-07-28": undefined });
export const modern = (shape: Shape) => since("2026-07-28", shape);

/** The shape as one revision has it, if it does. */
export function inRevision(shape: Shape | undefined, revision: Revision): Shape | undefined {
  return shape?.kind === "revised" ? inRevision(shape.shapes[revision], revision) : shape;
}

export const strings = array(string);
export const anyObject = object();
