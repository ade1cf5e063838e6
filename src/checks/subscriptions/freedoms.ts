import type { Freedom } from "../../server/demo/switches.ts";
import { onMethod } from "../../server/demo/wrap.ts";
import { MODERN } from "../../spec/revisions.ts";
import { objectAt } from "../../wire/json.ts";
import { subscriptionClauses } from "./clauses.ts";

export const freedoms: Freedom[] = [
  {
    name: "subscriptions/fewer",
    summary: "Agrees to nothing but changes of the tool list, and declares no more.",
    setup: ({ capabilities }) => void Object.assign(capabilities, { resources: {}, prompts: {} }),
  },
  {
    name: "subscriptions/interleaved",
    summary: "Tells older subscriptions of a change just before it acknowledges a new one.",
    permittedBy: [subscriptionClauses.interleaved],
    revisions: MODERN,
    ...onMethod("subscriptions/listen", ({ server, params }, proceed) => {
      if (objectAt(params, "notifications")) server.listChanged("tools");
      return proceed();
    }),
  },
];
