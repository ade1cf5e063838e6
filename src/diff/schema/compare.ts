/** How two JSON Schemas differ in what they accept. Where we cannot tell, the effect is `other`. */
import { dialectNamed } from "../../json-schema/dialects.ts";
import { resolveLocal } from "../../json-schema/pointer.ts";
import { isToken } from "../../wire/headers.ts";
import {
  arrayAt,
  at,
  brief,
  isObject,
  objectAt,
  type Json,
  type JsonObject,
} from "../../wire/json.ts";
import {
  canonical,
  SET_KEYWORDS,
  type Effect,
  type KeywordChange,
  type SchemaDifference,
} from "./difference.ts";
import {
  branchesOf,
  constraintsOf,
  isUnion,
  OPAQUE_KEYWORDS,
  plainForm,
  UNEVALUATED,
  without,
} from "./forms.ts";
import { compareValues } from "./values.ts";

const MOST_STEPS = 20_000;
const MOST_DEPTH = 64;
const ANNOTATIONS = ["description", "title", "default", "deprecated", "x-mcp-header"];
/** Keywords that one dialect reads and another does not, or reads in another way. */
const BY_DIALECT =
  /"(prefixItems|additionalItems|dependen(cies|tRequired|tSchemas)|unevaluated\w+|m(in|ax)Contains)":|"items":\[/;

type Schema = Json | undefined;

const placed = (path: string, found: KeywordChange[]) =>
  found.map(([effect, text]) => ({ path, effect, text }));
const lacks = (differences: SchemaDifference[], effect: Effect) =>
  differences.every((one) => one.effect !== effect && one.effect !== "other");

/** References to one place count as the same schema. */
const identityOf = (schema: Schema) =>
  isObject(schema) && constraintsOf(schema).join() === "$ref" ? schema.$ref : schema;

const isHeaderName = (name: Json) => typeof name === "string" && isToken(name);
const declaredIn = (schema: Schema) => Object.keys(objectAt(schema, "properties") ?? {});

function annotations(a: JsonObject, b: JsonObject): KeywordChange[] {
  return ANNOTATIONS.filter((name) => canonical(a[name]) !== canonical(b[name])).map((name) => [
    // Over HTTP, a client leaves out a tool that names an invalid header.
    name === "x-mcp-header" && !isHeaderName(b[name] ?? "none") ? "other" : "none",
    name === "description" || name === "title"
      ? `changed its ${name}`
      : `changed ${name} from ${brief(a[name])} to ${brief(b[name])}`,
  ]);
}

class Comparison {
  #steps = 0;
  /** The pairs that are being compared. Meeting one again is recursion, which adds nothing new. */
  readonly #open: [Schema, Schema][] = [];
  /** The text of the other parts of the old schema that apply to the value at hand. */
  readonly #beside: string[] = [];

  constructor(
    private readonly before: JsonObject,
    private readonly after: JsonObject,
  ) {}

  compare(one: Schema, other: Schema, path: string): SchemaDifference[] {
    const pair: [Schema, Schema] = [identityOf(one), identityOf(other)];
    if (this.#open.some(([x, y]) => x === pair[0] && y === pair[1])) return [];
    if (++this.#steps > MOST_STEPS || this.#open.length > MOST_DEPTH)
      return placed(path, [["other", "is too complex to compare"]]);
    const [a, b] = [plainForm(one, this.before), plainForm(other, this.after)];
    this.#open.push(pair);
    const found = isUnion(a) || isUnion(b) ? this.#unions(a, b, path) : this.#keywords(a, b, path);
    this.#open.pop();
    return [...found, ...placed(path, annotations(a, b))];
  }

  #keywords(a: JsonObject, b: JsonObject, path: string): SchemaDifference[] {
    if (constraintsOf(a).length + constraintsOf(b).length === 0) return [];
    const items = () =>
      Array.isArray(a.items) || Array.isArray(b.items)
        ? this.#opaque("items", a, b, path)
        : this.compare(a.items, b.items, `${path}[]`);
    const alternatives = () => this.#unions({ anyOf: a.anyOf }, { anyOf: b.anyOf }, path);
    const combined = ["anyOf", ...OPAQUE_KEYWORDS].map((name) => a[name] ?? null);
    const found = [
      ...placed(path, compareValues(a, b)),
      ...this.#alongside(combined, () => [...this.#members(a, b, path), ...items()]),
      ...(a.anyOf || b.anyOf ? this.#alongside(without(a, "anyOf"), alternatives) : []),
      ...OPAQUE_KEYWORDS.flatMap((name) => this.#opaque(name, a, b, path)),
    ];
    // What these keywords reject depends on all the others.
    if (!UNEVALUATED.some((name) => name in a || name in b)) return found;
    const hidden = ["items", "additionalProperties", "anyOf"].flatMap((name) =>
      this.#opaque(name, a, b, path),
    );
    return [...found, ...hidden];
  }

  /** Compares one part of a schema. A member that `rest` mentions is not new to it. */
  #alongside(rest: Json, compare: () => SchemaDifference[]): SchemaDifference[] {
    const text = canonical(rest);
    this.#beside.push(text.includes('"$ref":') ? canonical(this.before) : text);
    const found = compare();
    this.#beside.pop();
    return found;
  }

  #members(a: JsonObject, b: JsonObject, path: string): SchemaDifference[] {
    const [had, has] = [arrayAt(a, "required"), arrayAt(b, "required")];
    const declared = [a, b].flatMap(declaredIn);
    const names = new Set([...declared, ...had, ...has].filter((name) => typeof name === "string"));
    const found = [...names].flatMap((name) => {
      const here = path ? `${path}.${name}` : name;
      const [before, after] = [at(a, "properties", name), at(b, "properties", name)];
      const [was, is] = [had.includes(name), has.includes(name)];
      if (before !== undefined && after === undefined) return placed(here, [["other", "is gone"]]);
      const others = a.additionalProperties;
      const isKnown = was || this.#beside.some((text) => text.includes(JSON.stringify(name)));
      const isNew = before === undefined && after !== undefined && !isKnown;
      const unconstrained =
        !a.patternProperties &&
        (others === false || constraintsOf(plainForm(others, this.before)).length === 0);
      if (isNew && unconstrained)
        return placed(here, [is ? ["narrows", "is new, and required"] : ["adds", "is new"]]);
      const presence: KeywordChange[] =
        was === is
          ? []
          : [is ? ["narrows", "is now required"] : ["widens", "is no longer required"]];
      const inner =
        after === undefined
          ? []
          : this.compare(before ?? (a.patternProperties ? true : others), after, here);
      return [...placed(here, presence), ...inner];
    });
    const [closedBefore, closed] = [a, b].map((one) => one.additionalProperties === false);
    if (closedBefore === closed)
      return [
        ...found,
        ...this.compare(a.additionalProperties, b.additionalProperties, `${path}.*`),
      ];
    const change: KeywordChange = closed
      ? ["narrows", "now refuses other members"]
      : ["adds", "now allows other members"];
    return [...found, ...placed(path, [change])];
  }

  /** Each alternative needs one on the other side that allows at least as much. */
  #unions(a: JsonObject, b: JsonObject, path: string): SchemaDifference[] {
    const [before, after] = [branchesOf(a, this.before), branchesOf(b, this.after)];
    if (before.length * after.length > MOST_STEPS)
      return canonical(a) === canonical(b)
        ? []
        : placed(path, [["other", "is too complex to compare"]]);
    const table = before.map((one) => after.map((other) => this.compare(one, other, path)));
    const pair = (row: number, column: number) => table[row]?.[column] ?? [];
    const lost = [...before.keys()].filter(
      (row) => !after.some((_, column) => lacks(pair(row, column), "narrows")),
    );
    const gained = [...after.keys()].filter(
      (column) => !before.some((_, row) => lacks(pair(row, column), "widens")),
    );
    const same = (one: SchemaDifference[]) => lacks(one, "narrows") && lacks(one, "widens");
    const unmatched = (pairs: SchemaDifference[][]) => !pairs.some(same);
    const rows = [...before.keys()].filter((row) => unmatched(table[row] ?? []));
    const columns = [...after.keys()].filter((column) =>
      unmatched(before.map((_, row) => pair(row, column))),
    );
    const harmless = table
      .flatMap((row) => row.find(same) ?? [])
      .filter(({ path: where, effect }) => where !== path || effect !== "none");
    // One alternative on each side is left over, so it is that one which changed.
    const [row, column] = [rows[0], columns[0]];
    if (row !== undefined && column !== undefined && rows.length + columns.length === 2)
      return [...pair(row, column), ...harmless];
    const text = (schema: JsonObject | undefined) => brief(schema?.const ?? schema);
    const found = [
      ...lost.map((index): KeywordChange => ["narrows", `no longer allows ${text(before[index])}`]),
      ...gained.map((index): KeywordChange => ["widens", `now also allows ${text(after[index])}`]),
    ];
    const kept = after.flatMap(declaredIn);
    const gone = [...new Set(lost.flatMap((index) => declaredIn(before[index])))]
      .filter((name) => !kept.includes(name))
      .flatMap((name) => placed(path ? `${path}.${name}` : name, [["other", "is gone"]]));
    return [...placed(path, found), ...gone, ...harmless];
  }

  #opaque(name: string, a: JsonObject, b: JsonObject, path: string): SchemaDifference[] {
    const [before, after] = [a[name], b[name]].map((value) =>
      SET_KEYWORDS.includes(name) && Array.isArray(value)
        ? value.map(canonical).sort().join()
        : canonical(value),
    );
    const text = name === "$ref" ? `"$ref":${before}` : (before ?? "");
    const targets = [...text.matchAll(/"\$ref":("(?:[^"\\]|\\.)*")/g)].flatMap(
      ([, quoted = '""']) => {
        const reference = JSON.parse(quoted) as string;
        return this.compare(
          resolveLocal(this.before, reference),
          resolveLocal(this.after, reference),
          path,
        );
      },
    );
    if (before === after && targets.every(({ effect }) => effect === "none")) return [];
    return placed(path, [["other", `changed its ${name}, with an effect that we cannot work out`]]);
  }
}

function dialects(a: JsonObject, b: JsonObject): KeywordChange[] {
  const [before, after] = [a, b].map(({ $schema }) =>
    typeof $schema === "string" ? (dialectNamed($schema) ?? $schema) : "2020-12",
  );
  if (before === after) return [];
  const matters = [a, b].some((schema) => BY_DIALECT.test(canonical(schema)));
  return [[matters ? "other" : "none", `changed its dialect from ${before} to ${after}`]];
}

/** A reference to an anchor or by `$id` is not followed, so any change beside one is in doubt. */
const hasUnfollowedReference = (text: string) =>
  /"\$(ref":"(?!#["/])|(dynamic|recursive)Ref":)/.test(text);

export function compareSchemas(a: JsonObject, b: JsonObject): SchemaDifference[] {
  const [before, after] = [canonical(a), canonical(b)];
  if (before === after) return [];
  const doubt: KeywordChange[] = [before, after].some(hasUnfollowedReference)
    ? [["other", "changed, and has a reference that we do not follow"]]
    : [];
  const found = [
    ...new Comparison(a, b).compare(a, b, ""),
    ...placed("", [...dialects(a, b), ...doubt]),
  ];
  return [...new Map(found.map((one) => [`${one.path} ${one.text}`, one])).values()];
}
