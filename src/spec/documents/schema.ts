import { type Statement, statementsOf } from "./markdown.ts";

function* descriptionsIn(value: unknown): Generator<string> {
  if (typeof value !== "object" || value === null) return;
  for (const [key, member] of Object.entries(value)) {
    if (key === "description" && typeof member === "string") yield member;
    else yield* descriptionsIn(member);
  }
}

/** The statements in the descriptions of a `schema.json`, each under the name of its definition. */
export function schemaStatements(json: string): Statement[] {
  const schema = JSON.parse(json) as { $defs?: object; definitions?: object };
  return Object.entries(schema.$defs ?? schema.definitions ?? {}).flatMap(([name, definition]) =>
    [...descriptionsIn(definition)]
      .flatMap(statementsOf)
      .map(({ text }) => ({ text, anchor: name.toLowerCase() })),
  );
}
