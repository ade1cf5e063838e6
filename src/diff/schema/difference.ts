import type { Json } from "../../wire/json.ts";

/**
 * What a difference does to the values that a schema accepts. `adds` is a new optional member,
 * `other` may do anything, and `none` concerns only annotations.
 */
export type Effect = "narrows" | "widens" | "adds" | "other" | "none";

export interface SchemaDifference {
  /** Such as `filter.tags[]`. Empty for the schema as a whole. */
  path: string;
  effect: Effect;
  /** Completes a sentence about the place: "is now required". */
  text: string;
}

export type KeywordChange = [effect: Effect, text: string];

/** The keywords whose lists have no order. */
export const SET_KEYWORDS = ["enum", "required", "type", "allOf", "anyOf", "oneOf"];

/** JSON text that is equal for equal values, whatever the order of their members. */
export function canonical(value: Json | undefined): string {
  if (typeof value !== "object" || value === null) return JSON.stringify(value) ?? "";
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members
    .map(([name, member]) => `${JSON.stringify(name)}:${canonical(member)}`)
    .sort()
    .join()}}`;
}
