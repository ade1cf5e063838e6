/** Multi round-trip requests, from 2026-07-28 on. */
import { defineClauses } from "../../spec/define.ts";

export const roundTripClauses = defineClauses("round-trips", {
  allowed: {
    binds: "server",
    at: "6lbtst jwq1pg cwijuf m3h054 fivttm",
    summary:
      "A tool call, a prompt or a read can be answered, more than once, with a request for input, a state, or both.",
  },
  onlySupportedMethods: {
    binds: "server",
    at: "kuudil",
    summary:
      "Only `tools/call`, `prompts/get` and `resources/read` are answered with a request for input.",
  },
  keysUnique: { binds: "server", at: "ps7uhm", summary: "The keys of `inputRequests` all differ." },
  requestKinds: {
    binds: "server",
    at: "tneogn",
    summary: "An input request is for elicitation, sampling or roots.",
  },
  notEmpty: {
    binds: "server",
    at: "8jos60 j3il3u",
    summary: "A result that asks for input has `inputRequests`, `requestState` or both.",
  },
  onlyDeclared: {
    binds: "server",
    at: "7nm9ne ybps4r y3ddlj",
    revisions: ["2026-07-28"],
    places: ["tools/call", "after an earlier request"],
    summary: "A server asks only for input of a kind that the request's capabilities declare.",
  },
  stateDistrusted: {
    binds: "server",
    at: "7my8k7 3y5oi3",
    summary: "A server treats `requestState` as input that anyone may have written.",
  },
  stateProtected: {
    binds: "server",
    at: "3pxfzj",
    summary: "State that bears on access or business logic is sealed, and refused if altered.",
    unseen: "Only the server knows what its state bears on.",
  },
  stateUnprotected: {
    binds: "server",
    at: "01nzz7",
    summary: "State can go unsealed when altering it only makes the request fail.",
  },
  stateBound: {
    binds: "server",
    at: "xnjboq k12vwq xtudk7",
    summary: "Sealed state names its user, its request and its expiry, and all three are checked.",
    unseen: "The state is opaque to everyone but the server.",
  },
  stateSingleUse: {
    binds: "server",
    at: "p3pmv2",
    summary: "A server that needs a state used only once sees to that itself.",
    unseen: "Only the server knows which states are for one use.",
  },
  retryNotAssumed: {
    binds: "server",
    at: "el5r3q",
    summary: "A server does not count on the client to come back with the input.",
    unseen: "What the server holds while it waits stays inside it.",
  },
  responsesValidated: {
    binds: "server",
    at: "6j742o 7sp1ha",
    summary: "Malformed `inputResponses` get a JSON-RPC error.",
  },
  extraResponsesIgnored: {
    binds: "server",
    at: "3qjkrw",
    summary: "A server overlooks input responses that it did not ask for.",
  },
  missingInputAskedAgain: {
    binds: "server",
    at: "xovbd9",
    summary: "A retry that lacks needed input draws a new request for it, not an error.",
    unseen: "Only the server knows which input it needs.",
  },
  inputsSupplied: {
    binds: "client",
    at: "l0d467",
    summary: "A client retries only once it has the input that was asked for.",
  },
  retryAtOnce: {
    binds: "client",
    at: "xsmxjx",
    summary: "With no input asked for, a client can retry straight away.",
  },
  stateEchoed: {
    binds: "client",
    at: "0qqjpo 29owzi 2jr3a8",
    summary: "A retry returns `requestState` exactly as it came.",
  },
  stateNotInvented: {
    binds: "client",
    at: "7ze0ad",
    summary: "A retry has no `requestState` unless the server sent one.",
  },
  newId: { binds: "client", at: "ozgyzt 5cqjkt", summary: "A retry has an id of its own." },
  stateNotShared: {
    binds: "client",
    at: "8duz1y",
    summary: "Input and state go only into the retry of the request that they came from.",
  },
});
