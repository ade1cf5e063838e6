/** A tool's schemas: valid in their own dialect, and of a kind that real clients can use. */
import type { Rule } from "../../engine/rule.ts";
import { isListedTool, offerOf } from "../../host-profiles/offer.ts";
import type { LimitName } from "../../host-profiles/predict.ts";
import { whatHostsDo } from "../../host-profiles/wording.ts";
import { dialectNamed, dialectsOf } from "../../json-schema/dialects.ts";
import { isLocalPointer, resolveLocal } from "../../json-schema/pointer.ts";
import { flawInSchema } from "../../json-schema/validity.ts";
import { has, type Revision } from "../../spec/revisions.ts";
import { tool as toolShape } from "../../spec/shapes/common.ts";
import { inspect } from "../../spec/shapes/inspect.ts";
import { brief, formatPath, isObject, objectAt, type JsonObject } from "../../wire/json.ts";
import { mismatch } from "../common/json-evidence.ts";
import { toolClauses } from "./clauses.ts";
import { jsonSchemaClauses } from "./json-schema-clauses.ts";
import { eachTool, type ToolFlaw, type ToolTest } from "./listed-tools.ts";

type SchemaTest = (schema: JsonObject, revision: Revision) => ReturnType<ToolTest>;

/** The problem follows "has an inputSchema", and the path starts in the schema. */
function eachSchema(test: SchemaTest): ToolTest {
  return (tool, revision) => {
    let outcome: false | undefined;
    const members = has(revision, "structuredContent")
      ? ["inputSchema", "outputSchema"]
      : ["inputSchema"];
    for (const member of members) {
      const schema = tool[member];
      const flaw = isObject(schema) ? test(schema, revision) : undefined;
      if (flaw) {
        return {
          ...flaw,
          path: [member, ...flaw.path],
          problem: `has an ${member} ${flaw.problem}`,
        };
      }
      outcome ??= flaw;
    }
    return outcome;
  };
}

const invalidInDialect = eachSchema((schema, revision) => {
  const dialects = dialectsOf(schema, revision);
  const [dialect] = dialects;
  if (!dialect) return undefined;
  const flaw = flawInSchema(schema, dialect);
  if (!flaw || dialects.some((other) => !flawInSchema(schema, other))) return false;
  const where = dialects.length > 1 ? "any dialect" : dialect;
  return {
    path: flaw.path,
    problem: `that is not valid in ${where}: ${formatPath(flaw.path)} ${mismatch(flaw)}`,
    clause: jsonSchemaClauses.valid,
  };
});

function misshapen(tool: JsonObject, revision: Revision): ToolFlaw | undefined {
  const flaw = inspect(tool, toolShape, revision).get("tool-schema");
  return (
    flaw && { path: flaw.path, problem: `is unusable: ${formatPath(flaw.path)} ${mismatch(flaw)}` }
  );
}

export const schemasValid: Rule = {
  id: "tools/schema-valid",
  title: "Tool schemas are valid in their dialect",
  headline: "A tool schema is not valid in its dialect",
  party: "server",
  clause: toolClauses.schemaValid,
  covers: [jsonSchemaClauses.valid],
  fix: 'Give each tool a valid schema with "type": "object", and name its dialect in $schema unless that is 2020-12.',
  watch: eachTool(
    (tool, revision) => misshapen(tool, revision) ?? invalidInDialect(tool, revision),
  ),
};

const portability = { party: "server", clause: toolClauses.schemaFree } as const;

export const schemaDialect: Rule = {
  id: "tools/schema-dialect",
  title: "Tool schemas are written in 2020-12",
  headline: "A tool schema is not written in 2020-12",
  party: "server",
  clause: [jsonSchemaClauses.defaultRecommended, toolClauses.schemaFree],
  atMost: "advisory",
  fix: "Write the schema in 2020-12, the one dialect that every client is bound to read, and leave $schema out.",
  watch: eachTool(
    eachSchema(({ $schema }) => {
      const dialect = typeof $schema === "string" ? dialectNamed($schema) : "2020-12";
      const problem = dialect
        ? `in ${dialect}, for which some clients drop the tool`
        : `in the dialect ${brief($schema)}, which we could not check and clients need not read`;
      return dialect !== "2020-12" && { path: ["$schema"], problem };
    }),
  ),
};

/** Adds what the known hosts do with such a tool. */
function namingHosts(limit: LimitName, test: ToolTest): ToolTest {
  return (tool, revision) => {
    const flaw = test(tool, revision);
    if (!flaw || !isListedTool(tool)) return flaw;
    return { ...flaw, remark: whatHostsDo(offerOf([tool]), limit)?.sentence };
  };
}

export const rootCombinator: Rule = {
  ...portability,
  id: "tools/schema-root-combinator",
  title: "An input schema is one plain object",
  headline: "An input schema is not one plain object",
  fix: "List every parameter under properties, and check how they combine inside the tool.",
  watch: eachTool(
    namingHosts("rootCombinator", ({ inputSchema }) => {
      if (!isObject(inputSchema)) return undefined;
      const keyword = ["anyOf", "oneOf", "allOf"].find((name) => inputSchema[name] !== undefined);
      const problem = `has ${keyword} at the root of its inputSchema, for which some clients drop the tool or the server`;
      return keyword !== undefined && { path: ["inputSchema", keyword], problem };
    }),
  ),
};

export const booleanProperty: Rule = {
  ...portability,
  id: "tools/schema-boolean-property",
  title: "A property's schema is an object",
  headline: "A property's schema is not an object",
  fix: "Write {} for true, and leave out a property that is false.",
  watch: eachTool(
    namingHosts(
      "booleanProperty",
      eachSchema((schema) => {
        const properties = objectAt(schema, "properties") ?? {};
        const name = Object.keys(properties).find((key) => typeof properties[key] === "boolean");
        if (name === undefined) return false;
        const problem = `with ${brief(properties[name])} as the schema of ${brief(name)}, for which some clients refuse the whole list`;
        return { path: ["properties", name], problem };
      }),
    ),
  ),
};

/** With an `$id` below the root, a reference has other bases, and we do not follow it. */
function looseReference(root: JsonObject, revision: Revision): ReturnType<SchemaTest> {
  let flaw: ReturnType<SchemaTest>;
  let rebased = false;
  flawInSchema(root, dialectsOf(root, revision)[0] ?? "2020-12", (schema, path) => {
    const { $ref, $id } = schema;
    rebased ||= schema !== root && $id !== undefined;
    if (typeof $ref !== "string" || flaw) return;
    const dangles = isLocalPointer($ref) && resolveLocal(root, $ref) === undefined;
    const outside = !$ref.startsWith("#") && $ref.split("#")[0] !== root.$id;
    const why = dangles ? "which points at nothing" : "which clients do not fetch";
    flaw = (dangles || outside) && {
      path: [...path, "$ref"],
      problem: `that refers to ${brief($ref)}, ${why}`,
    };
  });
  return rebased ? undefined : flaw;
}

export const references: Rule = {
  ...portability,
  id: "tools/schema-references",
  title: "Each $ref resolves inside its schema",
  headline: "A $ref does not resolve inside its schema",
  fix: "Copy what is referred to into the schema's own $defs.",
  watch: eachTool(eachSchema(looseReference)),
};
