import type { Freedom } from "../../server/demo/switches.ts";
import { LEGACY, MODERN } from "../../spec/revisions.ts";

export const freedoms: Freedom[] = [
  {
    name: "eras/modern-only",
    summary: "Speaks only the modern era.",
    revisions: MODERN,
    setup: (definition) => void (definition.revisions = MODERN),
  },
  {
    name: "eras/legacy-only",
    summary: "Speaks only the legacy era.",
    revisions: LEGACY,
    setup: (definition) => void (definition.revisions = LEGACY),
  },
];
