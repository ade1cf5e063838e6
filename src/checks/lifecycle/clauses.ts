/** The handshake of the legacy era, ping, and timeouts. */
import { defineClauses } from "../../spec/define.ts";
import { REQUESTS } from "../../spec/places.ts";

export const lifecycleClauses = defineClauses("lifecycle", {
  initializeFirst: {
    binds: "client",
    at: "k2sbhi",
    summary: "A session opens with the handshake.",
  },
  initializeParams: {
    binds: "client",
    at: "wto4n6 ow8ueq g6jcnu",
    summary: "`initialize` carries the client's version, capabilities and identity.",
  },
  initializeAnswered: {
    binds: "server",
    at: "gc7cux",
    summary: "The server answers `initialize` with its capabilities and identity.",
  },
  initializedSent: {
    binds: "client",
    at: "oe7zcd",
    summary: "The client follows a successful `initialize` with `notifications/initialized`.",
  },
  clientWaits: {
    binds: "client",
    at: "ildv17",
    summary: "Until `initialize` is answered, the client asks for nothing but pings.",
  },
  serverWaits: {
    binds: "server",
    at: "zs6uoi",
    summary: "Until the client says that it is initialized, the server keeps to pings and logging.",
  },
  initializeNotBatched: {
    binds: "client",
    at: "lf1jub",
    summary: "`initialize` travels alone, never in a batch.",
  },
  versionRequested: {
    binds: "client",
    at: "no78qb",
    summary: "The client asks for a version that it can speak.",
  },
  latestRequested: {
    binds: "client",
    at: "0i19vw",
    summary: "The client asks for the newest version that it speaks.",
    unseen: "Only the client knows which versions it speaks.",
  },
  versionEchoed: {
    binds: "server",
    at: "saxjlz",
    summary: "A server that speaks the version asked for answers with that version.",
  },
  versionOffered: {
    binds: "server",
    at: "5gl19b",
    summary: "A server that does not speak the version asked for offers one that it does speak.",
  },
  latestOffered: {
    binds: "server",
    at: "r3da1r",
    summary: "The version offered instead is the server's newest.",
  },
  disconnectOnVersion: {
    binds: "client",
    at: "9dj1kl zd90cg",
    summary: "A client that cannot speak the offered version ends the connection.",
  },
  versionRespected: {
    binds: "both",
    at: "59016j 873mye",
    summary: "Both sides keep to the version that they agreed on.",
  },
  capabilitiesRespected: {
    binds: "both",
    at: "bduc1b perdvf",
    summary: "Both sides use only the capabilities that were declared.",
  },
  unknownCapabilitiesAccepted: {
    binds: "server",
    at: "yxic99",
    level: "MUST",
    places: REQUESTS,
    summary:
      "A client can declare capabilities of its own, so one that the server does not know is no ground for refusal.",
  },
  unknownServerCapabilitiesAccepted: {
    binds: "client",
    at: "yl3nq3",
    level: "MUST",
    summary:
      "A server can declare capabilities of its own, so one that the client does not know is no ground for refusal.",
  },
  failuresHandled: {
    binds: "both",
    at: "bnitrj knod98 5zb9lf q1nwd5 6ex6yh",
    summary: "A peer is ready for a failed negotiation and for timeouts.",
    unseen: "No particular handling is asked for.",
  },
  timeouts: {
    binds: "both",
    at: "rokwxs fxk462 bd11iv vj8t9t gzcds6 1bo0ru nrfbz8",
    summary:
      "Each request has an adjustable time limit, and an upper one that progress does not extend.",
  },
  cancelOnTimeout: {
    binds: "both",
    at: "ft9afz ejqqxn",
    summary: "A sender whose time limit runs out cancels the request.",
    unseen: "The wire does not show when a sender's limit has run out.",
  },
  progressResetsTimeout: {
    binds: "both",
    at: "m3s57l 670dot",
    summary: "Progress on a request can restart its time limit.",
  },
  pingAnswered: {
    binds: "both",
    at: "ujh9i1",
    summary: "A ping gets an empty result without delay.",
  },
  pingSent: {
    binds: "both",
    at: "fcjsg1",
    level: "MAY",
    summary: "Either side can ping the other.",
  },
  pingUnanswered: {
    binds: "both",
    at: "iljtxx syk77u htbn5h gv2th0",
    summary: "A peer whose pings go unanswered can drop the connection or make a new one.",
  },
  pingPractice: {
    binds: "both",
    at: "2g7k53 5vcyjn cte62b 095kg5 ehcdro",
    summary: "Pings come now and then, at a moderate rate, and a late answer counts as a failure.",
    unseen: "No rate or time limit is set.",
  },
});
