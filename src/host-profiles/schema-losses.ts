/** What a host's limits do to input schemas. */
import { flawInSchema } from "../json-schema/validity.ts";
import { arrayAt, at, isObject, objectAt, type Json, type JsonPath } from "../wire/json.ts";
import type { Loss, Predictors } from "./loss.ts";
import type { ListedTool, ServerOffer } from "./offer.ts";
import type { SchemaTreatment } from "./profile.ts";
import {
  allowsMore,
  COMBINATORS,
  isUnsatisfiable,
  lacksItems,
  partsOf,
  typesOf,
  UNCOUNTED,
  type SchemaPart,
} from "./schema-parts.ts";

/** The places in a schema that have some trait. */
type Finder = (root: Json | undefined) => JsonPath[];

const where =
  (test: (part: SchemaPart) => boolean): Finder =>
  (root) =>
    partsOf(root)
      .filter(test)
      .map(({ path }) => path);

function each({ tools }: ServerOffer, find: Finder, loss: Pick<Loss, "effect" | "detail">): Loss[] {
  return tools.flatMap(({ name, inputSchema }) =>
    find(inputSchema).map((path) => ({ ...loss, tool: name, path: ["inputSchema", ...path] })),
  );
}

const TREATMENTS: Record<Exclude<SchemaTreatment, "kept">, Pick<Loss, "effect" | "detail">> = {
  "tool refused": { effect: "tool dropped", detail: "refuses the tool" },
  "list refused": { effect: "server unusable", detail: "refuses the whole list" },
  "becomes strings": { effect: "schema changed", detail: "tells the model to send strings" },
  deleted: { effect: "schema changed", detail: "deletes it" },
  "flattened or skipped": { effect: "schema changed", detail: "flattens it or skips the tool" },
  "made unsatisfiable": {
    effect: "schema unsatisfiable",
    detail: "makes the schema unsatisfiable",
  },
};

const treated = (find: Finder) => (offer: ServerOffer, treatment: SchemaTreatment) =>
  treatment === "kept" ? [] : each(offer, find, TREATMENTS[treatment]);

const closed = (root: Json | undefined) =>
  isObject(root) ? { ...root, additionalProperties: false } : root;

const combinators: Finder = (root) =>
  COMBINATORS.filter((name) => at(root, name) !== undefined).map((name) => [name]);

const booleans: Finder = (root) =>
  Object.entries(objectAt(root, "properties") ?? {})
    .filter(([, schema]) => typeof schema === "boolean")
    .map(([name]) => ["properties", name]);

const TYPE_HINTS = ["type", "$ref", "enum", "const", "properties", "items", ...COMBINATORS];

/** The size of a schema without unused definitions and these keywords. */
function bytesWithout({ inputSchema }: ListedTool, keywords: readonly string[]): number {
  const copy = structuredClone(inputSchema);
  const parts = partsOf(copy, keywords);
  const used = new Set<unknown>(parts.map(({ schema }) => schema));
  for (const { schema } of parts) for (const name of keywords) delete schema[name];
  for (const table of [objectAt(copy, "$defs") ?? {}, objectAt(copy, "definitions") ?? {}]) {
    for (const name of Object.keys(table)) if (!used.has(table[name])) delete table[name];
  }
  return Buffer.byteLength(JSON.stringify(copy) ?? "");
}

export const schemaPredictors = {
  arrayWithoutItems: treated(where(({ schema }) => lacksItems(schema))),
  tupleItems: treated(where(({ schema }) => Array.isArray(schema.items))),
  typeList: treated(where(({ schema }) => typesOf(schema).length > 1)),
  booleanProperty: treated(booleans),
  invalidInDraft07: treated((root) => {
    const flaw = flawInSchema(root ?? {}, "draft-07");
    return flaw ? [flaw.path] : [];
  }),
  rootCombinator: (offer, treatment) =>
    treated((root) =>
      treatment !== "made unsatisfiable" || isUnsatisfiable(closed(root)) ? combinators(root) : [],
    )(offer, treatment),
  closesRoot: (offer, closes) =>
    each(offer, (root) => (closes && allowsMore(root) ? [["additionalProperties"]] : []), {
      effect: "schema changed",
      detail: "forbids further arguments",
    }),
  strictLevels: (offer, levels) =>
    each(
      offer,
      (root) => {
        const unfit = where(
          ({ schema, path }) =>
            path.filter((step) => step === "properties").length > levels ||
            Object.keys(objectAt(schema, "properties") ?? {}).some(
              (name) => !arrayAt(schema, "required").includes(name),
            ),
        );
        return [...combinators(root), ...unfit(root)].slice(0, 1);
      },
      { effect: "schema changed", detail: "takes this schema only outside strict mode" },
    ),
  strippedKeywords: (offer, keywords) =>
    each(
      offer,
      (root) =>
        partsOf(root, keywords).flatMap(({ schema, path }) =>
          keywords.filter((name) => Object.hasOwn(schema, name)).map((name) => [...path, name]),
        ),
      { effect: "keyword stripped", detail: "strips the keyword" },
    ),
  keepsUntypedDescription: (offer, keeps) =>
    each(
      offer,
      where(
        ({ schema }) =>
          !keeps && Boolean(schema.description) && !TYPE_HINTS.some((name) => name in schema),
      ),
      { effect: "description lost", detail: "strips the description" },
    ),
  schemaBytes({ tools }, limit, { facts }) {
    if (limit === null) return [];
    const idle = UNCOUNTED.filter((name) => !/^(\$defs|definitions|description)$/.test(name));
    const stripped = [...idle, ...(facts.strippedKeywords?.value ?? [])];
    return tools.flatMap((tool): Loss[] => {
      if (bytesWithout(tool, stripped) <= limit) return [];
      const place = { tool: tool.name, path: ["inputSchema"] };
      const losses: Loss[] = [];
      const over = `of a schema over ${limit} bytes`;
      if (partsOf(tool.inputSchema).some(({ schema }) => schema.description)) {
        losses.push({
          ...place,
          effect: "description lost",
          detail: `strips the descriptions ${over}`,
        });
      }
      const nested = partsOf(tool.inputSchema).some(
        ({ schema, path }) =>
          path.length > 4 || ["$ref", ...COMBINATORS].some((name) => name in schema),
      );
      if (nested && bytesWithout(tool, [...stripped, "description"]) > limit) {
        losses.push({
          ...place,
          effect: "schema changed",
          detail: `empties the nested parts ${over}`,
        });
      }
      return losses;
    });
  },
} satisfies Partial<Predictors>;
