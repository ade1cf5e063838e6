import type { JsonPath } from "../../wire/json.ts";

export type DifferenceKind =
  | "header-case"
  | "header-order"
  | "header-added"
  | "header-missing"
  | "header-value"
  | "chunked"
  | "id"
  | "member-added"
  | "member-missing"
  | "member-value"
  | "member-repeated"
  /** The same JSON in other characters: white space, escapes, `42.0`. */
  | "spelling"
  | "key-order"
  /** A batch, or a body that is no JSON object. */
  | "body"
  | "step-added"
  | "step-missing"
  /** The failing request as a whole, where the by-hand exchange has a plain one. */
  | "request"
  | "pause"
  | "early"
  | "line-ending"
  | "split-write"
  | "joined-write";

/** One way in which a session departs from the by-hand exchange. */
export interface Difference {
  /** The same departure in several steps has one key, and so is one difference. */
  key: string;
  kind: DifferenceKind;
  description: string;
  /** The difference that it is a detail of, and cannot be without. */
  within?: Difference;
  /** A header's name in lower case, or a step's method. */
  subject?: string;
  path?: JsonPath;
}

/** Says whether the session being built has this difference. */
export type Take = (difference: Difference) => boolean;

/** The difference and all that it is within. */
export function lineage(difference: Difference): Difference[] {
  return difference.within ? [difference, ...lineage(difference.within)] : [difference];
}
