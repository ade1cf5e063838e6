import type { Freedom } from "../../server/demo/switches.ts";
import { onMethod } from "../../server/demo/wrap.ts";
import { ask, canAsk, inputRequired, InputRequired } from "../../server/kit/input.ts";
import { MODERN } from "../../spec/revisions.ts";
import { elicitationClauses } from "../elicitation/clauses.ts";
import { promptClauses } from "../prompts/clauses.ts";
import { resourceClauses } from "../resources/clauses.ts";
import { toolClauses } from "../tools/clauses.ts";
import { roundTripClauses } from "./clauses.ts";

const TAKES_INPUT = /^(tools\/call|prompts\/get|resources\/read)$/;

const FORM = {
  message: "How should it be packed?",
  requestedSchema: {
    type: "object",
    properties: {
      weight: { type: "number", default: 1.5 },
      box: { type: "string", oneOf: [{ const: "s", title: "Small" }] },
      extras: { type: "array", items: { type: "string", enum: ["card", "ribbon"] } },
    },
  },
};

export const freedoms: Freedom[] = [
  {
    name: "round-trips/state-only",
    summary: "Answers each call, prompt and read with a state alone, and in full on the retry.",
    permittedBy: [
      roundTripClauses.allowed,
      toolClauses.inputRequired,
      promptClauses.inputRequired,
      resourceClauses.inputRequired,
    ],
    revisions: MODERN,
    ...onMethod(TAKES_INPUT, (call, proceed) => {
      if (call.session || call.params.requestState !== undefined) return proceed();
      throw inputRequired(call, undefined);
    }),
  },
  {
    name: "round-trips/unsealed-state",
    summary: "Does not notice an altered state, on which nothing depends.",
    permittedBy: [roundTripClauses.stateUnprotected],
    revisions: MODERN,
    message(message, next) {
      if (message.kind !== "request" || !message.params?.requestState) return next(message);
      return next({ ...message, params: { ...message.params, requestState: undefined } });
    },
  },
  {
    name: "round-trips/asks-for-roots",
    summary: "Asks a client that has roots for them, before each call, prompt and read.",
    permittedBy: [
      roundTripClauses.allowed,
      promptClauses.inputRequired,
      resourceClauses.inputRequired,
    ],
    ...onMethod(TAKES_INPUT, async (call, proceed) => {
      if (!canAsk(call, "roots/list")) return proceed();
      await ask(call, "roots", "roots/list").catch((error: unknown) => {
        if (error instanceof InputRequired) throw error;
      });
      return proceed();
    }),
  },
  {
    name: "input-everywhere",
    summary: "Asks the user to fill in a form before a read, a prompt or a call returns.",
    permittedBy: [
      toolClauses.inputRequired,
      promptClauses.inputRequired,
      resourceClauses.inputRequired,
      elicitationClauses.asked,
      elicitationClauses.modeOptional,
    ],
    revisions: MODERN,
    ...onMethod(/^(tools\/call|prompts\/get|resources\/read)$/, async (call, proceed) => {
      if (!call.session && call.params.name !== "quote_delivery")
        await ask(call, "packing", "elicitation/create", FORM);
      return proceed();
    }),
  },
];
