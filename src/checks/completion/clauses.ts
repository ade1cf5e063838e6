/** Completion of arguments. */
import { defineClauses } from "../../spec/define.ts";
import { revisionsWith } from "../../spec/revisions.ts";

export const completionClauses = defineClauses("completion", {
  declared: {
    binds: "server",
    at: "raswck",
    summary: "A server that completes arguments says so in its capabilities.",
  },
  offered: {
    binds: "server",
    at: "oattd6",
    revisions: revisionsWith("completionsCapability"),
    level: "SHOULD",
    summary: "A client can ask for completions from a server that declares them.",
  },
  limit: {
    binds: "server",
    at: "5i43q5 w75oro",
    level: "MUST",
    summary: "An answer holds no more than 100 values.",
  },
  unsupportedRefused: {
    binds: "server",
    at: "f7hidy",
    summary: "A server without completions answers -32601.",
  },
  unknownRefused: {
    binds: "server",
    at: "ck6fw7",
    summary: "A completion for a prompt that does not exist gets error -32602.",
  },
  missingArgumentRefused: {
    binds: "server",
    at: "neuyqy",
    summary: "A request that lacks its argument gets error -32602.",
  },
  inputsValidated: {
    binds: "server",
    at: "4ercmj lw7ynm",
    summary: "A server checks each request for completions.",
  },
  relevant: {
    binds: "server",
    at: "m5wxa3 pg7011",
    summary: "The best suggestions come first, and near matches count.",
    unseen: "Relevance has no measure.",
  },
  rateLimited: {
    binds: "server",
    at: "8fs7an v3ut90",
    summary: "Completions are limited in rate.",
    unseen: "No rate is set, so no number of accepted requests breaks it.",
  },
  discreet: {
    binds: "server",
    at: "bxnjgc t2rtub",
    summary: "Suggestions give away nothing that the caller should not know.",
    unseen: "Only the operator knows which values are sensitive.",
  },
  sparing: {
    binds: "client",
    at: "n03gef dk9cn1 duy281",
    summary: "A client spaces out and caches its requests, and copes with partial answers.",
    unseen: "No interval is set, and the rest stays inside the client.",
  },
});
