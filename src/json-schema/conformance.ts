/** Whether a value conforms to a peer's schema. No reference is ever fetched. */
import type { Revision } from "../spec/revisions.ts";
import type { Json, JsonObject } from "../wire/json.ts";
import { dialectsOf } from "./dialects.ts";
import type { Conformance, Misfit, Validator } from "./fit.ts";
import { plainlyFits } from "./plainly.ts";
import { validatorFor } from "./validator.ts";
import { flawInSchema } from "./validity.ts";

export type { Conformance, Misfit };

const validators = new WeakMap<JsonObject, Partial<Record<Revision, Validator>>>();

export function conformance(value: Json, schema: JsonObject, revision: Revision): Conformance {
  const known = validators.get(schema) ?? {};
  validators.set(schema, known);
  return (known[revision] ??= inAnyDialect(schema, revision))(value);
}

/** Where the dialect is open, a value that fits in any of them fits. */
function inAnyDialect(schema: JsonObject, revision: Revision): Validator {
  const readings = dialectsOf(schema, revision)
    .filter((dialect) => !flawInSchema(schema, dialect))
    .map((dialect) => validatorFor(schema, dialect));
  const why = "the schema is invalid, or in a dialect we do not know";
  // Several rules ask about the same value in turn.
  let last: { value: Json; outcome: Conformance } | undefined;
  const validate: Validator = (value) => {
    if (readings.length > 0 && plainlyFits(value, schema)) return { kind: "fits" };
    let misfit: Conformance | undefined;
    for (const read of readings) {
      const outcome = read(value);
      if (outcome.kind !== "misfit") return outcome;
      misfit ??= outcome;
    }
    return misfit ?? { kind: "unknown", why };
  };
  return (value) => {
    if (last?.value !== value) last = { value, outcome: validate(value) };
    return last.outcome;
  };
}
