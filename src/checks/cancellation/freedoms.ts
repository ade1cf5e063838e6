import type { Freedom } from "../../server/demo/switches.ts";
import { LEGACY } from "../../spec/revisions.ts";
import { cancellationClauses } from "./clauses.ts";

export const freedoms: Freedom[] = [
  {
    name: "cancellation/ignored",
    summary: "Finishes and answers a request although it was cancelled.",
    permittedBy: [cancellationClauses.mayIgnore],
    revisions: LEGACY,
    message: (message, next, { session }) =>
      session?.revision && message.value.method === "notifications/cancelled"
        ? undefined
        : next(message),
  },
];
