import type { Check } from "../../engine/check.ts";
import { jsonrpcClauses } from "../jsonrpc/clauses.ts";

/** Where a MUST obliges the client to take the very thing that it failed on, the result cites that. */
export const answerAccepted = {
  id: "settle/answer-accepted",
  title: "The client accepts a conforming answer",
  headline: "The client fails on a conforming answer",
  party: "client",
  clause: jsonrpcClauses.resultOpen,
  fix: "Accept this answer, or pass over the part that you cannot use. The bundle's server.mjs sends it.",
} satisfies Check;
