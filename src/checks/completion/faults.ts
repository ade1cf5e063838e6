import type { Fault } from "../../server/demo/switches.ts";
import { editError, editResult } from "../../server/demo/wrap.ts";
import { ERROR } from "../../spec/names.ts";
import { objectAt } from "../../wire/json.ts";
import { featureFault, from, replacingErrors } from "../common/faults.ts";

const NO_VALUES = { completion: { values: [] } };
const COMPLETING = from("2025-03-26");

export const faults: Fault[] = [
  featureFault(
    "completion/at-most-100",
    "Suggests 101 values.",
    editResult("completion/complete", (result) => {
      const values = Array.from({ length: 101 }, (_, index) => `A-${index}`);
      result.completion = { ...objectAt(result, "completion"), values, total: values.length };
    }),
  ),
  featureFault("completion/unknown-prompt", "Suggests nothing for a prompt that does not exist.", {
    ...COMPLETING,
    ...replacingErrors(
      "completion/complete",
      NO_VALUES,
      ({ params }) => params.argument !== undefined,
    ),
  }),
  featureFault("completion/missing-argument", "Suggests nothing when params.argument is missing.", {
    ...COMPLETING,
    ...replacingErrors(
      "completion/complete",
      NO_VALUES,
      ({ params }) => params.argument === undefined,
    ),
  }),
  featureFault("completion/unsupported", "Has no completions, and says so with -32603.", {
    ...COMPLETING,
    setup: ({ capabilities }) => void delete capabilities.completions,
    ...editError(ERROR.methodNotFound, (error, { request }) => {
      if (request?.method === "completion/complete") error.code = ERROR.internal;
    }),
  }),
];
