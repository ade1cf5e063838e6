/** Registration and the login itself, between a client and an authorization server. */
import { defineClauses } from "../../spec/define.ts";
import { BY_REFERENCE, INSIDE, ON_A_PAGE } from "./unseen-reasons.ts";

const AS = "authorization server";

export const loginClauses = defineClauses("login", {
  resourceSent: {
    binds: "client",
    at: "kmnjz5 8y0j02 2edpmx z58a98 ty9hv3",
    summary: "Both the authorization request and the token request have a `resource` parameter.",
  },
  resourceNamesServer: {
    binds: "client",
    at: "pca7l0 i76lju",
    summary: "`resource` is the canonical URI of the MCP server.",
  },
  pkce: {
    binds: "client",
    at: "1ucnr8 g8yn8m ion0yd",
    summary: "A client protects the authorization code with PKCE.",
  },
  pkceS256: {
    binds: "client",
    at: "8r2klf",
    summary: "The PKCE method is `S256`, wherever the client is able.",
  },
  state: {
    binds: "client",
    at: "a6vwsb",
    summary: "A client sends a `state`, and checks it on return.",
  },
  redirectSafe: {
    binds: "client",
    at: "o9t6jn 9xfa19",
    summary: "A redirect URI is https, or on the local machine.",
  },
  clientIdUrl: {
    binds: "client",
    at: "k4evun yewmj5",
    summary: "A client id that is a URL uses https and has a path.",
  },
  applicationType: {
    binds: "client",
    at: "dswk2t",
    summary: "A client that registers itself gives an `application_type`.",
  },

  oauthFollowed: {
    binds: "both",
    at: "q88tfw 1o05uc mdkwqw bc30mu 9hhuio qe54tu jibshn b1tq69",
    summary: "Everyone keeps to OAuth 2.1 and its advice on security.",
    unseen: BY_REFERENCE,
  },
  clientDocumentsFollowed: {
    binds: "both",
    at: "cw6t7z svdgwk",
    summary: "Whoever uses client metadata documents keeps to the draft that defines them.",
    unseen: BY_REFERENCE,
  },
  registered: {
    binds: "client",
    at: "otqvks u17w2g",
    summary: "Before a login, a client has an id and has its redirect URIs on record.",
  },
  clientDocument: {
    binds: "client",
    at: "q3tfil s82luz",
    summary:
      "A client's metadata document has its name, its redirect URIs, and its own URL as the id.",
    unseen: "The authorization server fetches it, and we contact no URL that we find in a capture.",
  },
  signedAssertions: {
    binds: "client",
    at: "4l617n",
    summary: "A client can prove who it is with a signed JWT.",
  },
  registrationFailureHandled: {
    binds: "client",
    at: "r4zc1s",
    summary: "A client copes with a registration that is refused over its redirect URIs.",
    unseen: INSIDE,
  },
  registrationRetried: {
    binds: "client",
    at: "2mh7da",
    summary: "A refused registration can be tried again with other values.",
  },
  registrationFallback: {
    binds: "client",
    at: "6qwv2v",
    level: "MAY",
    summary: "Where metadata documents are not supported, a client can register another way.",
  },
  credentialsPerServer: {
    binds: "client",
    at: "82ygz3 7qpa97 4un462",
    summary: "A client keeps its credentials apart for each authorization server.",
  },
  issuerChecked: {
    binds: "client",
    at: "on4sk9 zd32lm q7l1fv lt7gh3",
    summary:
      "A client compares the `iss` of an authorization response, letter for letter, with the issuer that it set out for.",
  },
  issAdvertised: {
    binds: AS,
    at: "fojnui",
    summary: "An authorization server that sends `iss` says so in its metadata.",
  },
  issSent: {
    binds: AS,
    at: "n6aj4q",
    summary: "An authorization response says in `iss` which server made it.",
  },
  issToCome: {
    binds: AS,
    at: "2p1k9h",
    summary: "A later revision is expected to require `iss`.",
    unseen: "It announces a rule, and binds no one yet.",
  },
  refreshRotated: {
    binds: AS,
    at: "6q7kq3",
    summary: "A public client gets a new refresh token each time.",
  },
  redirectsValidated: {
    binds: AS,
    at: "5fquv6 j82akc umlyw0 pidk0a s8kgd4",
    summary: "The browser is sent back only to a URI that the client has on record.",
  },
  clientDocumentValidated: {
    binds: AS,
    at: "6ubqh5 cpdpci",
    summary:
      "An authorization server checks a client's metadata document, and that its id is its URL.",
    unseen: "It takes a faulty document on a public https address, and we host none.",
  },
  redirectHostShown: {
    binds: AS,
    at: "cfzg1l",
    summary: "The consent page shows the host that the user will be sent to.",
    unseen: ON_A_PAGE,
  },
  trustPolicies: {
    binds: AS,
    at: "x11wdb 8yvgs4 e7svjk 9iyvi0 s2m44q upup7n impjek",
    summary: "An authorization server can decide by its own lights which clients to trust.",
  },
  userWarned: {
    binds: AS,
    at: "qodxma",
    summary: "An authorization server can leave a doubtful redirect to the user.",
  },
  consentPerClient: {
    binds: "server",
    at: "7uef1a",
    summary:
      "A server that stands in for its clients under one id asks the user's consent for each of them.",
    unseen: ON_A_PAGE,
  },
  thirdPartyTokens: {
    binds: "server",
    at: "laai0c 3pqubx r5zfno i1ep45 w9kt1l xc3zm8 rsi90d l63j1i",
    summary:
      "A server that delegates the login keeps the third party's tokens safe, current and tied to its own.",
    unseen: "It happens behind the server.",
  },
});
