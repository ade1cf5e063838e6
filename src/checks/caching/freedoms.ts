import type { Freedom } from "../../server/demo/switches.ts";
import { editResult } from "../../server/demo/wrap.ts";
import { MODERN } from "../../spec/revisions.ts";
import { cachingClauses } from "./clauses.ts";

export const freedoms: Freedom[] = [
  {
    name: "varied-ttls",
    summary: "Gives each page its own ttlMs, and declares no listChanged.",
    permittedBy: [cachingClauses.hintsFree],
    revisions: MODERN,
    setup: ({ capabilities }) => void (capabilities.prompts = {}),
    ...editResult(/\/list$/, (result) => (result.ttlMs = result.nextCursor ? 86_400_000 : 1)),
  },
];
