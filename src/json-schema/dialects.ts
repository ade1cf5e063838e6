import { has, type Revision } from "../spec/revisions.ts";
import type { JsonObject } from "../wire/json.ts";

/** The dialects of JSON Schema that we know, oldest first. */
export const DIALECTS = ["draft-04", "draft-06", "draft-07", "2019-09", "2020-12"] as const;
export type Dialect = (typeof DIALECTS)[number];

export function dialectNamed(uri: string): Dialect | undefined {
  const name = /^https?:\/\/json-schema\.org\/(?:draft\/)?([^/]+)\/schema#?$/.exec(uri)?.[1];
  return DIALECTS.find((dialect) => dialect === name);
}

/**
 * The dialects in which a schema may be read, likeliest first: none if it names one that we do not
 * know, and all of them if it names none in a revision that sets no default.
 */
export function dialectsOf(schema: JsonObject, revision: Revision): Dialect[] {
  if (typeof schema.$schema === "string") {
    const named = dialectNamed(schema.$schema);
    return named ? [named] : [];
  }
  return has(revision, "defaultDialect2020") ? ["2020-12"] : DIALECTS.toReversed();
}
