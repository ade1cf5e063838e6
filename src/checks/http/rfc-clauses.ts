/** What MCP over HTTP inherits from RFC 9110 and RFC 6585. */
import { defineClauses } from "../../spec/define.ts";
import { MESSAGES, OTHER_VERBS } from "../../spec/places.ts";

export const rfcClauses = defineClauses("rfc", {
  headerNameCase: {
    binds: "both",
    at: "wrqokw",
    level: "MUST",
    places: [...MESSAGES, ...OTHER_VERBS],
    summary: "Header names match whatever their case.",
  },
  headerOrder: {
    binds: "both",
    at: "rr568y",
    level: "MUST",
    places: [...MESSAGES, ...OTHER_VERBS],
    summary: "The order of different headers means nothing.",
  },
  unknownHeadersIgnored: {
    binds: "both",
    at: "quxpvy",
    summary: "A header that the receiver does not know is overlooked.",
  },
  headersForwarded: {
    binds: "intermediary",
    at: "k2ljgk",
    summary: "A proxy passes on headers that it does not know.",
  },
  headerNotRepeated: {
    binds: "both",
    at: "ams5nv",
    summary: "A header that is no list appears once.",
  },
  headerLinesCombined: {
    binds: "both",
    at: "4xqrju",
    level: "MUST",
    summary: "A list can be spread over several lines of one header, and means the same.",
  },
  acceptIsList: {
    binds: "server",
    at: "obaa0o",
    level: "MUST",
    places: MESSAGES,
    summary:
      "`Accept` is a list of media ranges, to be parsed: its order, spacing and weights are the client's choice.",
  },
  mediaTypeParameters: {
    binds: "both",
    at: "6o52h7",
    level: "MUST",
    places: MESSAGES,
    summary: "A media type can have parameters such as `charset`, and stays the same type.",
  },
  mediaTypeCase: {
    binds: "both",
    at: "zx5jqw",
    level: "MUST",
    summary: "A media type matches whatever its case.",
  },
  contentTypeSent: {
    binds: "both",
    at: "jin1xj",
    summary: "A message with a body says what type the body has.",
  },
  chunkedContent: {
    binds: "both",
    at: "rptpe8",
    level: "MUST",
    places: [...MESSAGES, "a split character"],
    summary: "A body is the same whether it comes in chunks or with a length.",
  },
  allowOn405: {
    binds: "server",
    at: "xamjlh",
    summary: "A 405 names the methods that do work, in `Allow`.",
  },
  redirect: {
    binds: "server",
    at: "3fuikh",
    level: "MAY",
    summary: "A client is free to follow a redirect, or not to.",
  },
  clientErrorStatus: {
    binds: "server",
    at: "ab7zk2",
    level: "SHOULD",
    summary: "A fault in the request gets a 4xx status; 5xx says that the server is at fault.",
  },
  noBlindRetry: {
    binds: "client",
    at: "tnwmit",
    summary: "A client does not resend a POST on its own unless it knows that this is safe.",
  },
  tooManyRequests: {
    binds: "server",
    at: "ww93bd",
    level: "MAY",
    summary: "Status 429 tells a client that it is being throttled.",
  },
  retryAfter: {
    binds: "server",
    at: "ywekxj",
    level: "MAY",
    summary: "A 429 can say in `Retry-After` how long to wait.",
  },
  retryAfterRespected: {
    binds: "client",
    at: "t71uxk",
    level: "MAY",
    summary: "`Retry-After` says how long a client had better wait before its next request.",
  },
  retryAfterFormat: {
    binds: "server",
    at: "fhkhy0",
    level: "MUST",
    summary: "`Retry-After` is a date or a whole number of seconds.",
  },
});
