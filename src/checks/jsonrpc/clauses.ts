/** The base protocol's messages. */
import { defineClauses } from "../../spec/define.ts";
import { MESSAGES, METHODS, REQUESTS, UNUSUAL_IDS, VALUE_KINDS } from "../../spec/places.ts";
import { LEGACY } from "../../spec/revisions.ts";

export const jsonrpcClauses = defineClauses("jsonrpc", {
  followed: {
    binds: "both",
    at: "cv0avw 0idxql",
    places: [...REQUESTS, "an error"],
    summary: "Every message is well-formed JSON-RPC 2.0.",
  },
  requestsAnswered: {
    binds: "both",
    at: "cv0avw 0idxql",
    places: [
      ...REQUESTS,
      "a second session",
      "overlapping requests",
      "after an earlier request",
      "after malformed input",
      "an unknown notification",
    ],
    summary: "JSON-RPC 2.0 applies, so each request gets exactly one response.",
  },
  validAccepted: {
    binds: "both",
    at: "cv0avw 0idxql",
    places: [...MESSAGES, "long input"],
    summary:
      "JSON-RPC 2.0 applies, so a valid message is taken whatever its member order, spacing or escapes.",
  },
  paramsOptional: {
    binds: "both",
    at: "cv0avw 0idxql",
    places: METHODS,
    summary: "JSON-RPC 2.0 applies, so a request with nothing to pass may leave `params` out.",
    revisions: LEGACY,
  },
  unknownParamsAccepted: {
    binds: "both",
    at: "r20k6w",
    level: "SHOULD",
    summary:
      "The schema does not close `params`, so a member that the receiver does not know is no ground for refusal.",
  },
  unknownMethod: {
    binds: "both",
    at: "cv0avw 0idxql",
    summary:
      "JSON-RPC 2.0 applies, so a request for a method that the receiver lacks gets error -32601.",
  },
  malformedRefused: {
    binds: "both",
    at: "cv0avw 0idxql",
    summary:
      "JSON-RPC 2.0 applies, so unreadable input gets error -32700 and a malformed request -32600.",
  },
  baseSupported: {
    binds: "both",
    at: "jnys4u ovu8w2",
    summary: "Whatever else it offers, a peer implements the core of the protocol.",
  },
  componentsOptional: {
    binds: "both",
    at: "uwvrip",
    summary: "Features beyond the core are a matter of choice.",
  },
  utf8: { binds: "both", at: "rflvak", summary: "Messages are written in UTF-8." },
  requestId: {
    binds: "both",
    at: "busatb o0rphc",
    summary: "A request's id is a string or an integer, and never null.",
  },
  anyIdAccepted: {
    binds: "both",
    at: "busatb",
    places: [...REQUESTS, ...VALUE_KINDS, ...UNUSUAL_IDS],
    summary: "Any string and any integer can be a request's id, so the receiver has to take both.",
  },
  idNotReused: {
    binds: "both",
    at: "zred15",
    summary: "A sender uses each request id only once in a session.",
  },
  idNotInFlight: {
    binds: "client",
    at: "i6kjja",
    summary: "No two of a sender's unanswered requests share an id.",
  },
  idEchoed: {
    binds: "both",
    at: "ealahg pfafgr",
    places: [...REQUESTS, ...VALUE_KINDS, ...UNUSUAL_IDS],
    summary: "A response repeats its request's id, in both value and type.",
  },
  errorIdEchoed: {
    binds: "both",
    at: "jfofb7 pfafgr",
    places: ["an integer", "a string"],
    summary: "An error repeats its request's id, unless the request was too broken to show one.",
  },
  resultOrError: {
    binds: "both",
    at: "w1m78g jywekg",
    summary: "A response holds a `result` or an `error`.",
  },
  notBoth: { binds: "both", at: "tiyjkp", summary: "No response holds both `result` and `error`." },
  resultObject: {
    binds: "both",
    at: "k42zc5 ddxdpb ok3j6z",
    level: "MUST",
    summary: "Whatever its members, a result is a JSON object.",
  },
  errorShape: {
    binds: "both",
    at: "kr9m6i ddxdpb 6mpcy3",
    summary: "An error has an integer `code` and a `message`.",
  },
  errorCodeInteger: { binds: "both", at: "6mpcy3", summary: "An error's code is a whole number." },
  resultOpen: {
    binds: "both",
    at: "k42zc5 ddxdpb",
    level: "MAY",
    summary: "A result can be any object, with members of its own.",
  },
  errorData: {
    binds: "both",
    at: "nehtly",
    summary: "An error can carry `data` of any JSON type.",
  },
  notificationUnanswered: {
    binds: "both",
    at: "snx9ak 0mw6ak",
    level: "MUST",
    places: ["a notification", "an unknown notification"],
    summary: "Nothing is sent in reply to a notification.",
  },
  notificationWithoutId: {
    binds: "both",
    at: "13l8gr",
    summary: "A notification has no `id` member.",
  },
  batchesReceived: {
    binds: "both",
    at: "yfqxom",
    summary: "A peer takes an array of messages as a batch.",
  },
  batchesSent: {
    binds: "both",
    at: "yfqxom fl4a7z igq5fd",
    level: "MAY",
    summary: "A peer is free to send its messages in batches.",
  },
  resultType: {
    binds: "server",
    at: "946qx0 3r85wj",
    summary: "Each result says in `resultType` what kind of result it is.",
  },
  resultTypeKnown: {
    binds: "server",
    at: "dnk46r",
    summary: "`resultType` is a core value, or one from an extension that both sides advertise.",
  },
  resultTypeExtended: {
    binds: "server",
    at: "8gtmpk",
    summary: "An extension can bring result types of its own.",
  },
  unknownResultTypeRefused: {
    binds: "client",
    at: "hka04z",
    summary: "A client treats a result of an unknown type as invalid.",
    unseen: "What the client makes of a result stays inside it.",
  },
  absentResultTypeComplete: {
    binds: "client",
    at: "kwkm6l 9m2g7c 8t7wlt",
    summary: "A client reads an older server's result, which has no type, as a complete one.",
    unseen: "What the client makes of a result stays inside it.",
  },
  legacyCodesClosed: {
    binds: "both",
    at: "z18n4r",
    summary: "Nobody assigns a new meaning to a code from -32000 to -32019.",
    unseen: "The wire does not show when a code was assigned.",
  },
  legacyCodesAvoided: {
    binds: "server",
    at: "z18n4r",
    level: "SHOULD",
    summary: "New software keeps clear of the codes from -32000 to -32019.",
  },
  legacyCodesOpaque: {
    binds: "both",
    at: "qedbgy",
    summary: "A receiver reads nothing into codes from -32000 to -32019, but for -32002.",
    unseen: "What a receiver concludes from a code stays inside it.",
  },
  reservedCodes: {
    binds: "server",
    at: "63e976",
    summary: "Codes from -32020 to -32099 appear only as the specification defines them.",
  },
  retiredCodes: {
    binds: "server",
    at: "vdtv0b nn5jqq",
    summary: "The codes -32002 and -32042 are retired and no longer sent.",
  },
  oldNotFoundAccepted: {
    binds: "client",
    at: "6r08tg",
    summary: "A client still understands -32002 from an older server.",
    unseen: "What the client makes of an error stays inside it.",
  },
  ownCodesOutsideRange: {
    binds: "server",
    at: "up408o",
    summary: "An application's own error codes lie outside -32768 to -32000.",
  },
  noServerRequests: {
    binds: "server",
    at: "zdl0z9 zcpue5 c1wr9b vymp5v",
    summary: "A server sends no request of its own; it asks for input inside a result.",
  },
  noClientResponses: {
    binds: "client",
    at: "whhcwy thgluo",
    summary: "A client sends no response, since it is asked nothing.",
  },
  scopedNotifications: {
    binds: "server",
    at: "u7q3j1 l7z8e6",
    summary: "A server can send notifications about a request before it answers.",
  },
});
