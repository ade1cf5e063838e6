/** Tools. */
import { defineClauses } from "../../spec/define.ts";

export const toolClauses = defineClauses("tools", {
  declared: {
    binds: "server",
    at: "nbvn2w",
    summary: "A server that has tools says so in its capabilities.",
  },
  listed: {
    binds: "server",
    at: "tfe50m",
    summary: "A server that declares tools answers `tools/list`.",
  },
  offered: {
    binds: "server",
    at: "0mued4",
    level: "SHOULD",
    summary: "A client can list and call the tools of a server that declares them.",
  },
  sameForAll: {
    binds: "server",
    at: "pqac4u",
    summary: "The tools on offer depend on neither the connection nor earlier requests.",
  },
  setFree: {
    binds: "server",
    at: "pqac4u lb50on",
    level: "MAY",
    summary: "The list of tools can be empty, change with time, and depend on the credentials.",
  },
  stableOrder: {
    binds: "server",
    at: "95gfta nqpbp3",
    summary: "While the tools stay the same, so does their order.",
  },
  changeAnnounced: {
    binds: "server",
    at: "rfrdct ce5ncb",
    summary: "A server that declares `listChanged` tells of each change to its tools.",
  },
  inputRequired: {
    binds: "server",
    at: "jmu675",
    summary: "A call can be answered with a request for more input.",
  },
  schemaValid: {
    binds: "server",
    at: "ljvaus lolao8",
    level: "MUST",
    summary: "A tool's schemas are valid JSON Schema, and its input is an object.",
  },
  schemaFree: {
    binds: "server",
    at: "6yanu4",
    level: "MAY",
    summary: "A tool can describe its parameters with any JSON Schema for an object.",
  },
  extraArguments: {
    binds: "server",
    at: "ged2bs 6yanu4",
    level: "MAY",
    summary: "A schema that does not forbid further arguments lets a tool ignore them.",
  },
  annotationsDistrusted: {
    binds: "client",
    at: "34lqp7",
    summary: "A client believes a tool's annotations only if it trusts the server.",
    unseen: "Trust is the client's own decision, and leaves no mark in a message.",
  },
  names: {
    binds: "server",
    at: "wyieek xur7ne 8de1l2",
    summary: "A tool's name is 1 to 128 ASCII letters, digits, underscores, hyphens and dots.",
  },
  nameCase: {
    binds: "both",
    at: "eqip9a",
    summary: "Names that differ in case are different tools.",
    unseen: "It would take calling a name that is not listed and may reach a tool that writes.",
  },
  uniqueNames: {
    binds: "server",
    at: "jgnf7n s63vx5",
    level: "SHOULD",
    summary: "No two tools of a server share a name.",
  },
  disambiguated: {
    binds: "client",
    at: "51dm99 vyvtvf",
    summary:
      "A client of several servers keeps their tools apart, and not by the servers' own names.",
    unseen: "The merged list stays inside the client.",
  },
  rejectionLogged: {
    binds: "client",
    at: "uk1mpe",
    summary: "A client logs why it left a tool out.",
    unseen: "The log stays inside the client.",
  },
  secretsNotMirrored: {
    binds: "server",
    at: "g98xud",
    summary: "Secrets and personal data are not marked with `x-mcp-header`.",
  },
  resourceLinks: {
    binds: "server",
    at: "cbvey3",
    summary: "A result can link to resources, listed or not.",
  },
  embeddedResources: {
    binds: "server",
    at: "sdcfbb req7hn",
    summary: "A result can embed a resource.",
  },
  embeddingDeclared: {
    binds: "server",
    at: "8k2648",
    summary: "A server that embeds resources also offers the resources capability.",
  },
  structuredAsText: {
    binds: "server",
    at: "m33613",
    summary: "Structured content is repeated as JSON in a text block, for older clients.",
  },
  structuredConforms: {
    binds: "server",
    at: "55c4il",
    summary: "A tool with an output schema returns structured content that fits it.",
  },
  resultsValidated: {
    binds: "client",
    at: "wsrrq5 ni9zoi 6zf6na",
    summary: "A client checks a result, and its structured content, before a model sees it.",
    unseen: "The check and its outcome stay inside the client.",
  },
  unknownRefused: {
    binds: "server",
    at: "g9pn8m 6810eo",
    level: "SHOULD",
    summary: "A call to a tool that does not exist is an error.",
    unseen: "It would take calling a name that is not marked read-only, which we never do.",
  },
  errorsInResult: {
    binds: "server",
    at: "ill192",
    summary: "A tool's own failure is a result with `isError`, not a JSON-RPC error.",
    unseen: "An error does not show whether it arose in the tool or before it.",
  },
  errorsShown: {
    binds: "client",
    at: "aq86rz",
    summary: "A client lets its model see a tool's failure.",
    unseen: "What the model sees is outside the MCP traffic.",
  },
  protocolErrorsShown: {
    binds: "client",
    at: "x0okfx",
    summary: "A client can let its model see protocol errors too.",
  },
  inputsValidated: {
    binds: "server",
    at: "2jptu5",
    summary: "A server checks the arguments of every call.",
  },
  accessControlled: {
    binds: "server",
    at: "2kwmns",
    summary: "A server controls who can use its tools.",
    unseen: "Only its operator knows who is meant to have access.",
  },
  rateLimited: {
    binds: "server",
    at: "e5t24i",
    summary: "A server limits how often tools are called.",
    unseen: "No rate is set, so no number of accepted calls breaks it.",
  },
  outputsSanitized: {
    binds: "server",
    at: "gz0t1t",
    summary: "A server cleans what its tools return.",
    unseen: "What is unsafe depends on the tool and is not defined.",
  },
  humanInLoop: {
    binds: "client",
    at: "vknu8e wgpjyb a0hr1o rc85nc ne6x1d hz50cn",
    summary: "A person can see which tools are on offer and in use, and can refuse a call.",
    unseen: "It concerns the client's user interface.",
  },
  callsSupervised: {
    binds: "client",
    at: "w4r43u h091mu",
    summary: "A client puts a time limit on calls and keeps a log of them.",
    unseen: "No limit is set, and the log stays inside the client.",
  },
});
