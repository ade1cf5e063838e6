/** Finds where a value does not fit, and says why. */
import type { EvaluationPlugin, ValidationContext } from "@hyperjump/json-schema/experimental";
import type { JsonNode } from "@hyperjump/json-schema/instance/experimental";
import { holdsPlaceholder } from "../../placeholders.ts";
import { at, brief, isObject, type Json } from "../../wire/json.ts";
import type { Misfit } from "../conformance.ts";
import { stepsOf } from "../pointer.ts";

type MisfitContext = ValidationContext & { misfit?: Misfit };

/** A subschema of these may fail without being the cause. */
const CHOICES = /^(anyOf|oneOf|not|contains|propertyNames)$/;
/** Redaction keeps a value's structure and types, so what these say of it still holds. */
const STRUCTURAL = /^(type|required|dependentRequired|(min|max)(Items|Properties))$/;

/** `rule` is the keyword's value, as the library has compiled it. */
function problemWith(keyword: string, rule: unknown, value: Json | undefined): string {
  if (keyword === "type") return `must be ${[rule].flat().join(" or ")}`;
  if (keyword === "format") return `must have the format ${brief(rule)}`;
  if (keyword === "enum" || keyword === "const") return "must be one of the allowed values";
  if (rule instanceof RegExp) return `must match the pattern ${brief(rule.source)}`;
  if (keyword === "required" && isObject(value)) {
    const missing = (rule as string[]).find((name) => !Object.hasOwn(value, name));
    return `must have the property ${brief(missing)}`;
  }
  return `must satisfy ${keyword}${typeof rule === "number" ? ` ${rule}` : ""}`;
}

export class MisfitCollector implements EvaluationPlugin<MisfitContext> {
  /** The first misfit that redaction cannot have caused. */
  first: Misfit | undefined;
  /** The keywords that failed only on values with a placeholder. */
  readonly #excused = new WeakSet<MisfitContext>();

  constructor(private readonly root: Json) {}

  afterKeyword(
    [, location, rule]: [string, string, unknown],
    instance: JsonNode,
    inner: MisfitContext,
    valid: boolean,
    outer: MisfitContext,
  ): void {
    if (valid || outer.misfit) return;
    const keyword = location.slice(location.lastIndexOf("/") + 1);
    const path = this.#pathOf(instance);
    const value = at(this.root, ...path);
    const passesOn = !CHOICES.test(keyword) && (inner.misfit ?? this.#excused.has(inner));
    if (passesOn) outer.misfit = inner.misfit;
    else if (STRUCTURAL.test(keyword) || !holdsPlaceholder(value)) {
      outer.misfit = { path, problem: problemWith(keyword, rule, value) };
    }
    if (!outer.misfit) this.#excused.add(outer);
  }

  afterSchema(url: string, instance: JsonNode, context: MisfitContext): void {
    if (context.ast[url] === false) {
      const isExtra = /\/(additional|unevaluated)Properties$/.test(url);
      const problem = isExtra ? "is not among the properties" : "is not allowed";
      context.misfit ??= { path: this.#pathOf(instance), problem };
    }
    this.first = context.misfit;
  }

  #pathOf({ pointer }: JsonNode): (string | number)[] {
    const path: (string | number)[] = [];
    for (const step of stepsOf(pointer)) {
      path.push(Array.isArray(at(this.root, ...path)) ? Number(step) : step);
    }
    return path;
  }
}
