import type { Fault } from "../../server/demo/switches.ts";
import { editResult } from "../../server/demo/wrap.ts";
import { featureFault, MODERN_ONLY } from "../common/faults.ts";

export const faults: Fault[] = [
  featureFault("caching/hints", "Leaves ttlMs out of what it reads.", {
    ...MODERN_ONLY,
    ...editResult("resources/read", (result) => delete result.ttlMs),
  }),
  featureFault(
    "caching/one-scope",
    "Calls the first page of a list public, and the rest private.",
    {
      ...MODERN_ONLY,
      ...editResult(/\/list$/, (result, { request }) => {
        if (request?.params?.cursor !== undefined) result.cacheScope = "private";
      }),
    },
  ),
];
