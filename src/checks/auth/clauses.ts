/** How a client learns that it has to log in, and where. */
import { defineClauses } from "../../spec/define.ts";

export const discoveryClauses = defineClauses("auth", {
  optional: { binds: "server", at: "yrgaef", summary: "A server can do without authorization." },
  followedOverHttp: {
    binds: "server",
    at: "dnty98",
    summary:
      "An HTTP server that asks for credentials does so by OAuth, as the specification lays out.",
  },
  notOverStdio: {
    binds: "both",
    at: "fhgdf7",
    summary: "On stdio, credentials come from the environment.",
    unseen: "The environment is not on the wire.",
  },
  otherTransports: {
    binds: "both",
    at: "pbunb5",
    summary: "A custom transport is secured as is usual for its kind.",
    unseen: "We speak no custom transport.",
  },
  challengeSent: {
    binds: "server",
    at: "d8h13g kga2cm",
    summary: "A 401 has a `WWW-Authenticate` header with a challenge in it.",
  },
  challengeUntouched: {
    binds: "intermediary",
    at: "5uukq2",
    summary: "A proxy passes `WWW-Authenticate` on as it is.",
  },
  statusCodes: {
    binds: "server",
    at: "pycaom 3ayczk",
    summary:
      "A request that lacks the credentials it needs gets 401, and one that lacks a permission 403.",
  },
  challengePoints: {
    binds: "server",
    at: "yrsho8",
    summary: "The challenge in a 401 gives the URL of the resource's metadata.",
  },
  resourceMetadata: {
    binds: "server",
    at: "nu3tbw 06lotm cmse97",
    summary:
      "A protected server describes itself in a metadata document, by the rules of RFC 9728.",
  },
  resourceMetadataFindable: {
    binds: "server",
    at: "hw2piz 3vff2x",
    summary: "The resource's metadata can be found through the challenge or at a well-known URL.",
  },
  eitherWay: {
    binds: "server",
    at: "hw2piz",
    level: "MAY",
    summary: "One way to the resource's metadata is enough: the challenge, or one well-known URL.",
  },
  serversListed: {
    binds: "server",
    at: "ofaog5",
    summary: "The resource's metadata names one or more servers in `authorization_servers`.",
  },
  serverMetadata: {
    binds: "authorization server",
    at: "emow6s 52rk2h dvggaz",
    summary:
      "An authorization server publishes its metadata by RFC 8414 or, from 2025-11-25, by OpenID Connect Discovery.",
  },
  ownServerMetadata: {
    binds: "server",
    at: "m7mmfq",
    summary: "In 2025-03-26 the MCP server's own origin publishes the authorization metadata.",
  },
  fallbackEndpoints: {
    binds: "server",
    at: "szdx1h cumuaa",
    summary: "A server without that metadata has its OAuth endpoints at the default paths.",
    unseen:
      "A server without metadata gives no sign that it uses OAuth. Only `login` tries those paths.",
  },
  https: {
    binds: "authorization server",
    at: "v0cqmr rsdfag bl6zn7",
    summary: "Each endpoint of an authorization server is an https URL.",
  },
  pkceAdvertised: {
    binds: "authorization server",
    at: "afk7xc",
    summary: "The metadata lists its PKCE methods, without which a client has to stop.",
  },
  clientMetadataDocuments: {
    binds: "authorization server",
    at: "39dgo1 2l33ks 1oaw74",
    summary: "A client can register by the URL of its own metadata document.",
  },
  dynamicRegistration: {
    binds: "authorization server",
    at: "1820ly 1tp3f4 n10sh5 vaym2w",
    summary: "A client can register itself, by RFC 7591.",
  },
  dynamicRegistrationOptional: {
    binds: "authorization server",
    at: "4pmaov p6eg31",
    summary: "From 2025-11-25, registration by RFC 7591 is a choice.",
  },
  challengeScope: {
    binds: "server",
    at: "85gpac",
    summary: "The challenge says in `scope` what access takes.",
  },
  scopesNeedNotMatch: {
    binds: "server",
    at: "j5cgo1",
    summary: "The scopes in a challenge need have nothing to do with `scopes_supported`.",
  },
  noOfflineAccess: {
    binds: "server",
    at: "g83bgv",
    summary: "A resource does not list `offline_access` among its own scopes.",
  },
  delegation: {
    binds: "server",
    at: "pel9bu",
    summary: "A server can hand the login on to a third party.",
  },

  challengeFollowed: {
    binds: "client",
    at: "h0g84b d3yagn asxous",
    summary:
      "A client looks for the resource's metadata where the challenge points, and otherwise at the well-known URLs.",
  },
  serverMetadataSought: {
    binds: "client",
    at: "jubva7 euuq1t n07dwa cz5fx2 wticlj i77zj5 t9ulw2 hx0zwo j4gs2r qeq02z 3dtgdo opk2hn cynjhi g1af7m pmne4m",
    summary:
      "A client tries the places of the authorization server's metadata in a set order, before any default.",
  },
  issuerCompared: {
    binds: "client",
    at: "o1od7c vzsavu i3x4c2",
    summary:
      "A client does not use metadata whose `issuer` differs from the one that it looked up.",
  },
  pkceVerified: {
    binds: "client",
    at: "ty9n2c q7vxxn 216lno s2gm4m",
    summary: "A client stops if the metadata lists no PKCE method.",
  },
  challengedScopesTrusted: {
    binds: "client",
    at: "zmntz0 38hx8m tnnxn7",
    summary:
      "A client takes the scopes in a challenge as what the request needs, whatever the metadata lists.",
  },
});
