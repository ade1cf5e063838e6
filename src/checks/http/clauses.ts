/** Streamable HTTP, and the HTTP+SSE transport before it. */
import { defineClauses } from "../../spec/define.ts";
import { AFTER_HANDSHAKE, HTTP_REQUESTS, REQUESTS } from "../../spec/places.ts";

export const httpClauses = defineClauses("http", {
  endpoint: {
    binds: "server",
    at: "vdadve zwnbc6",
    summary: "One URL takes all of a server's MCP traffic.",
  },
  originValidated: {
    binds: "server",
    at: "ic0qk6",
    places: HTTP_REQUESTS,
    summary: "A server checks `Origin`, so that a foreign web page cannot reach it.",
  },
  originForbidden: {
    binds: "server",
    at: "p2pw4q",
    places: HTTP_REQUESTS,
    summary: "A request from an origin that is not allowed gets status 403.",
  },
  errorWithoutId: {
    binds: "server",
    at: "et3z0g",
    summary: "The body of an HTTP refusal can be a JSON-RPC error with no id.",
  },
  bindsLoopback: {
    binds: "server",
    at: "nbjv12",
    summary: "A local server listens on the loopback address alone.",
    unseen: "We contact only the address that the user names.",
  },
  authenticates: {
    binds: "server",
    at: "32bt16",
    summary: "A server authenticates those who connect.",
    unseen: "A network or a gateway that we do not see may do it.",
  },
  authFramework: {
    binds: "both",
    at: "xn5cvm",
    summary:
      "Authorization over HTTP follows the specification's own scheme, and stdio takes credentials from the environment.",
    unseen: "A scheme of one's own is permitted as well.",
  },
  customAuth: {
    binds: "both",
    at: "c74v54 4egn5q",
    summary: "Two peers can agree on authentication of their own.",
  },
  postEachMessage: {
    binds: "client",
    at: "kiz5sz 2jgd5i v7o3dd",
    summary: "A client sends each message in a POST of its own.",
  },
  acceptBoth: {
    binds: "client",
    at: "jhez41",
    summary: "A POST accepts both JSON and an event stream.",
  },
  postBody: {
    binds: "client",
    at: "xu1bzk midc2u 1blc8z 2syxrd 7irb5m",
    summary: "A POST holds one message, or in 2025-03-26 a batch of one kind.",
  },
  notificationAccepted: {
    binds: "server",
    at: "jsqkxi d8t83l",
    places: ["a notification", "an unknown notification"],
    summary: "A notification or response that the server takes gets 202 and an empty body.",
  },
  notificationRefused: {
    binds: "server",
    at: "sgj4gx r9jbfe",
    summary: "A notification or response that the server does not take gets an error status.",
  },
  answerType: {
    binds: "server",
    at: "vmi9e8 9bkktd sg8r03",
    places: REQUESTS,
    summary:
      "A request is answered with one JSON value or with an event stream, and labelled as such.",
  },
  bothAnswersRead: {
    binds: "client",
    at: "qbg7w1 49rshn",
    summary: "A client reads both JSON answers and event streams.",
  },
  unknownMethod: {
    binds: "server",
    at: "teg6jm",
    summary: "A method that the server lacks gets status 404 and error -32601.",
  },
  versionHeader: {
    binds: "client",
    at: "l8zxw2 du0i33 q3o1ny",
    summary: "Requests carry the `MCP-Protocol-Version` header.",
  },
  versionHeaderNegotiated: {
    binds: "client",
    at: "95cpwb",
    summary: "The version header names the version that was agreed.",
  },
  versionHeaderAssumed: {
    binds: "server",
    at: "jok1n4",
    summary:
      "With no version header and nothing else to go by, a server takes a request as 2025-03-26.",
  },
  versionHeaderOptional: {
    binds: "server",
    at: "gxvh26",
    summary:
      "A server that also serves 2025-03-26 can take a request without the version header as that revision.",
  },
  versionHeaderRefused: {
    binds: "server",
    at: "ls8d84",
    places: AFTER_HANDSHAKE,
    summary:
      "A version header that is malformed or names a version the server lacks gets status 400.",
  },
  getAllowed: { binds: "client", at: "ktyuq3", summary: "A client can open a stream with GET." },
  getAccept: { binds: "client", at: "w3gdsh", summary: "A GET accepts an event stream." },
  getStreamOr405: {
    binds: "server",
    at: "n1aqt4",
    places: ["GET", "a second stream"],
    summary: "A GET is answered with an event stream or with status 405.",
  },
  getAndDeleteRefused: {
    binds: "server",
    at: "nk6ps2",
    summary: "A server without a legacy side answers GET and DELETE with 405.",
  },
  sessionHeaderIgnored: {
    binds: "server",
    at: "btx26p",
    summary: "A server without a legacy side overlooks `Mcp-Session-Id`, and never sends one.",
  },
  lastEventIdIgnored: {
    binds: "server",
    at: "nu4euv",
    summary: "A server without a legacy side overlooks `Last-Event-ID`.",
  },
  sseEndpoints: {
    binds: "server",
    at: "0xe51g 25bkia",
    summary: "An HTTP+SSE server has one URL for its stream and one for POSTs.",
  },
  sseEndpointEvent: {
    binds: "server",
    at: "2pcfm7",
    summary: "An HTTP+SSE stream tells the client where to POST, in an `endpoint` event.",
  },
  ssePostsToEndpoint: {
    binds: "client",
    at: "003k2r",
    summary: "An HTTP+SSE client POSTs every message to the URL that it was given.",
  },
  sseMessageEvents: {
    binds: "server",
    at: "o8mhfr",
    level: "MUST",
    summary: "Over HTTP+SSE the server's messages are JSON in events of the type `message`.",
  },
});
