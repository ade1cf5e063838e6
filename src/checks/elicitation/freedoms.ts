import type { Freedom } from "../../server/demo/switches.ts";
import { addTool, RpcError } from "../../server/demo/wrap.ts";
import { textResult } from "../../server/kit/definition.ts";
import { ERROR } from "../../spec/names.ts";
import { elicitationClauses } from "./clauses.ts";

const PAYMENT = {
  mode: "url",
  elicitationId: "pay",
  message: "Pay first.",
  url: "https://pay.example.invalid/",
};

export const freedoms: Freedom[] = [
  {
    name: "url-elicitation",
    summary: "Has a tool that first answers -32042, and later says that the elicitation is over.",
    permittedBy: [elicitationClauses.requiredError, elicitationClauses.completionSent],
    revisions: ["2025-11-25"],
    fresh() {
      const sent = new WeakSet<object>();
      return addTool({}, (_args, call) => {
        const { session } = call;
        if (session && !sent.has(session)) {
          sent.add(session);
          throw new RpcError(ERROR.urlElicitationRequired, "Pay first.", {
            data: { elicitations: [PAYMENT] },
          });
        }
        if (session) call.notify("notifications/elicitation/complete", { elicitationId: "pay" });
        return textResult("Paid.");
      });
    },
  },
];
