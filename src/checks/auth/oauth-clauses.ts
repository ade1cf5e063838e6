/** What OAuth's own documents require of servers and authorization servers, where MCP relies on it. */
import { defineClauses } from "../../spec/define.ts";
import { revisionsWith, span } from "../../spec/revisions.ts";
import { INSIDE, ON_A_PAGE, TWO_CLIENTS } from "./unseen-reasons.ts";

const AS = "authorization server";
const WITH_DISCOVERY = span("2025-03-26");
const WITH_RESOURCE_METADATA = revisionsWith("protectedResourceMetadata");

export const oauthClauses = defineClauses("oauth", {
  resourceIdentical: {
    binds: "server",
    at: "2jmujg gko4fb 6q38q5",
    revisions: WITH_RESOURCE_METADATA,
    summary: "The `resource` in the metadata is exactly the URL that the client called.",
  },
  resourceDocument: {
    binds: "server",
    at: "kxhdyz 88xb00",
    revisions: WITH_RESOURCE_METADATA,
    summary: "The resource's metadata is a JSON object, served with status 200.",
  },
  queryTokenIgnored: {
    binds: "server",
    at: "vjjm8j",
    summary: "A token in the URL's query gives no access.",
  },
  accessChecked: {
    binds: "server",
    at: "6qfp5r inqnn1 0ywd25",
    revisions: WITH_DISCOVERY,
    summary: "A server makes sure that a token is current, and entitled to what the request uses.",
  },
  headerAccepted: {
    binds: "server",
    at: "1l57jv",
    summary: "A server takes a bearer token in the `Authorization` header.",
  },
  challengeOnRefusal: {
    binds: "server",
    at: "9sy8c8",
    summary: "A request that is refused for its token, or for having none, gets a challenge.",
  },

  metadataMembers: {
    binds: AS,
    at: "3f92ol uzojhj qcp5zh zyv4li",
    revisions: WITH_DISCOVERY,
    summary: "The metadata has the issuer, the endpoints and `response_types_supported`.",
  },
  metadataDocument: {
    binds: AS,
    at: "vxiv4z n4ygxn",
    revisions: WITH_DISCOVERY,
    summary: "The metadata is a JSON object at the issuer's well-known URL.",
  },
  issuerIdentical: {
    binds: AS,
    at: "k2eqgn",
    revisions: WITH_RESOURCE_METADATA,
    summary: "The metadata's `issuer` is exactly the one whose well-known URL was fetched.",
  },
  tls: {
    binds: AS,
    at: "a8j7nv nqr18e pg05r6 wprfv9 xrne3s",
    revisions: WITH_DISCOVERY,
    summary: "OAuth's endpoints are reached over TLS.",
  },
  registrationResponse: {
    binds: AS,
    at: "w1jjvo xsif4p pne0gx xoicbo aqjneo s8tooa",
    summary:
      "A registration is answered with 201 and JSON: the `client_id`, what was registered, and when a secret expires.",
  },
  registrationError: {
    binds: AS,
    at: "wvigw7 ezn083",
    summary: "A refused registration gets 400 and a JSON object with an `error`.",
  },
  authorizationResponse: {
    binds: AS,
    at: "lc7wnx qlezgb 0gvaac",
    summary: "The browser comes back with a code or an error, and with the client's own `state`.",
  },
  issIsIssuer: {
    binds: AS,
    at: "l60e6i",
    level: "MUST",
    summary: "If an authorization response has `iss`, that is the server's own issuer.",
  },
  unregisteredRedirect: {
    binds: AS,
    at: "zkfpu5 4urmju cddwrj 6gd8ma hhf503 shiry6 np1goq 284k43",
    summary: "A redirect URI that is not registered is refused, and the browser is not sent there.",
  },
  anyLoopbackPort: {
    binds: AS,
    at: "1up02j jyk42m",
    summary: "A redirect URI on a loopback address is valid with any port.",
  },
  pkceEnforced: {
    binds: AS,
    at: "corq4l lodmhi wm9f4w be8zek ac75tc 9ihbwx",
    summary: "A code is redeemed only with the verifier that fits its challenge.",
  },
  challengeRequired: {
    binds: AS,
    at: "yf4y2l 1gcmk7",
    summary: "A public client gets no code without a `code_challenge`.",
  },
  codeOnce: {
    binds: AS,
    at: "e6qzo4 pi082j",
    summary: "A code yields a token the first time, and never again.",
  },
  tokenResponse: {
    binds: AS,
    at: "mzguok 6xvol3 0yjk6h",
    summary: "A token comes with status 200, as JSON that has `access_token` and `token_type`.",
  },
  tokenNotCached: {
    binds: AS,
    at: "puwau9",
    summary: "An answer that holds a token has `Cache-Control: no-store`.",
  },
  tokenError: {
    binds: AS,
    at: "t9vucq 9thn6m m0blq1",
    summary: "A refused token request gets 400 or 401, and a JSON object with an `error`.",
  },
  refreshAnswered: {
    binds: AS,
    at: "k9u8r8",
    level: "SHOULD",
    summary: "A valid refresh token yields a new access token.",
  },
  refreshReplayDetected: {
    binds: AS,
    at: "1nzy0d q7mpol",
    summary: "A public client's refresh token is replaced at each use, and the old one ends.",
  },

  grantBoundToClient: {
    binds: AS,
    at: "88gklq zs992k",
    summary: "A code or a refresh token works only for the client that it was issued to.",
    unseen: TWO_CLIENTS,
  },
  clientAuthenticated: {
    binds: AS,
    at: "poxvl8 kk448l yufvsv riesfv",
    summary: "A client that has a secret or a key has to prove it at the token endpoint.",
    unseen: "It takes wrong guesses at a client's secret, which can lock that client out.",
  },
  codeExpires: {
    binds: AS,
    at: "tipg93",
    summary: "A code is valid for a short time only.",
    unseen: "The limit is only recommended, and it would take a wait of over ten minutes.",
  },
  scopeReported: {
    binds: AS,
    at: "ra5vo3 0hez04 72iwx1",
    summary: "A token has the scope that was granted, and its response says so if that differs.",
    unseen: "Only the servers know the true scope of a token.",
  },
  unguessable: {
    binds: AS,
    at: "q13puo 19qsxx p7wu1c h3lk0u soqq3l",
    summary: "Codes and tokens cannot be guessed or forged.",
    unseen: INSIDE,
  },
  pagesSafe: {
    binds: AS,
    at: "1u8zlv xonjbo 1qnmhd",
    summary:
      "The login pages identify the user, resist framing, and do not pass a password on by a 307.",
    unseen: ON_A_PAGE,
  },
});
