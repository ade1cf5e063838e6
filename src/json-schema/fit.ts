import type { Json, JsonPath } from "../wire/json.ts";

export interface Misfit {
  path: JsonPath;
  /** Follows the path in a sentence: "must be number". */
  problem: string;
}

export type Conformance =
  /** `disputed` is what a validator in wide use would refuse, though the standard allows it. */
  | { kind: "fits"; disputed?: Misfit }
  | ({ kind: "misfit" } & Misfit)
  | { kind: "unknown"; why: string };

export type Validator = (value: Json) => Conformance;
