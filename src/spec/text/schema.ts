import { type Statement, statementsOf } from "./markdown.ts";

function* descriptionsIn(value: unknown): Generator<string> {
  if (typeof value !== "object" || value === null) return;
  for (const [key, member] of Object.entries(value)) {
    if (key === "description" && typeof member === "string") yield member;
    else yield* descriptionsIn(member);
  }
}

/** A damaged copy has none, and reports then give our summary. */
function definitionsIn(json: string): object {
  try {
    const schema = JSON.parse(json) as { $defs?: object; definitions?: object };
    return schema.$defs ?? schema.definitions ?? {};
  } catch {
    return {};
  }
}

/** The statements in the descriptions of a `schema.json`, each under the name of its definition. */
export function schemaStatements(json: string): Statement[] {
  return Object.entries(definitionsIn(json)).flatMap(([name, definition]) =>
    [...descriptionsIn(definition)]
      .flatMap(statementsOf)
      .map(({ text }) => ({ text, anchor: name.toLowerCase() })),
  );
}
