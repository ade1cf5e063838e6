/** What changed in one tool, prompt or resource that both versions have. */
import type { ListName } from "../spec/lists.ts";
import { arrayAt, at, brief, objectAt, stringAt, type JsonObject } from "../wire/json.ts";
import { compareSchemas } from "./schema/compare.ts";
import { canonical, type Effect } from "./schema/difference.ts";

export type EntryChange = [breaking: boolean, text: string];

/** Callers lose by what an input no longer accepts, and readers by what an output may now hold. */
const SIDES = {
  input: { noun: "argument", breaks: ["narrows", "other"] as Effect[] },
  output: { noun: "output field", breaks: ["widens", "other"] as Effect[] },
};

function schemaChanges(side: keyof typeof SIDES, a: JsonObject = {}, b: JsonObject = {}) {
  const { noun, breaks } = SIDES[side];
  return compareSchemas(a, b).map(({ path, effect, text }): EntryChange => [
    breaks.includes(effect),
    `${path ? `the ${noun} ${brief(path, 200)}` : `the ${side}`} ${text}`,
  ]);
}

function outputChanges(a: JsonObject, b: JsonObject): EntryChange[] {
  const [before, after] = [objectAt(a, "outputSchema"), objectAt(b, "outputSchema")];
  if (before && after) return schemaChanges("output", before, after);
  if (before) return [[true, "its output schema is gone"]];
  return after ? [[false, "it now has an output schema"]] : [];
}

/** Each hint, with the value that lets a host do more without asking. It is never the default. */
const HINTS = [
  ["readOnlyHint", true, "read-only"],
  ["destructiveHint", false, "non-destructive"],
  ["idempotentHint", true, "idempotent"],
  ["openWorldHint", false, "closed to the outside world"],
] as const;

function hintChanges(a: JsonObject, b: JsonObject): EntryChange[] {
  const readOnly = at(b, "annotations", "readOnlyHint") === true;
  return HINTS.flatMap(([hint, trusted, words]): EntryChange[] => {
    const [was, is] = [a, b].map((tool) => at(tool, "annotations", hint) === trusted);
    if (was === is) return [];
    const implied = readOnly && hint !== "openWorldHint";
    return [[!is && !implied, `it is ${is ? "now" : "no longer"} marked ${words}`]];
  });
}

function taskChanges(a: JsonObject, b: JsonObject): EntryChange[] {
  const [was, is] = [a, b].map((tool) => stringAt(tool, "execution", "taskSupport") ?? "forbidden");
  return was === is ? [] : [[is !== "optional", `its taskSupport changed from ${was} to ${is}`]];
}

/** A prompt's arguments, as the schema that says the same. */
function schemaOfPrompt(prompt: JsonObject): JsonObject {
  const all = arrayAt(prompt, "arguments");
  const nameOf = (argument: unknown) => stringAt(argument, "name") ?? "";
  return {
    properties: Object.fromEntries(
      all.map((one) => [nameOf(one), { description: at(one, "description") }]),
    ),
    required: all.filter((one) => at(one, "required") === true).map(nameOf),
  };
}

function mediaTypeChanges(
  { mimeType: was }: JsonObject,
  { mimeType: is }: JsonObject,
): EntryChange[] {
  if (canonical(was) === canonical(is)) return [];
  return [[was !== undefined, `its media type changed from ${brief(was)} to ${brief(is)}`]];
}

export function entryChanges(list: ListName, a: JsonObject, b: JsonObject): EntryChange[] {
  const wording = ["name", "title", "description"]
    .filter((name) => canonical(a[name]) !== canonical(b[name]))
    .map((name): EntryChange => [false, `its ${name} changed to ${brief(b[name], 200)}`]);
  if (list === "prompts")
    return [...schemaChanges("input", schemaOfPrompt(a), schemaOfPrompt(b)), ...wording];
  if (list !== "tools") return [...mediaTypeChanges(a, b), ...wording];
  return [
    ...schemaChanges("input", objectAt(a, "inputSchema"), objectAt(b, "inputSchema")),
    ...outputChanges(a, b),
    ...hintChanges(a, b),
    ...taskChanges(a, b),
    ...wording,
  ];
}
