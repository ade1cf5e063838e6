/** What a client owes in a login, beyond the clauses that the server's checks share with it. */
import { defineClauses } from "../../../spec/define.ts";
import { revisionsWith, span } from "../../../spec/revisions.ts";
import { INSIDE } from "../../auth/unseen-reasons.ts";

const WITH_OAUTH = { binds: "client", revisions: span("2025-03-26") } as const;

export const clientLoginClauses = defineClauses("client-login", {
  resourceCompared: {
    binds: "client",
    at: "0r4m0k",
    revisions: revisionsWith("protectedResourceMetadata"),
    summary: "A client does not use metadata whose `resource` is not the server that it called.",
  },
  issuerCompared: {
    binds: "client",
    at: "764d2u",
    revisions: revisionsWith("protectedResourceMetadata"),
    summary: "By RFC 8414, metadata that names another issuer is of no use to a client.",
  },
  noTrailingSlash: {
    binds: "client",
    at: "pd1now",
    summary: "A server's URI gets no slash at its end unless the slash is part of its name.",
  },
  documentSupported: {
    binds: "client",
    at: "39dgo1",
    summary: "A client can go by the URL of its own metadata document, in place of registering.",
  },
  givenCredentials: {
    binds: "client",
    at: "x9slbi",
    summary: "A client can be given an id and a secret that were registered beforehand.",
  },
  refreshGrantListed: {
    binds: "client",
    at: "0sakmc",
    summary: "A client that wants refresh tokens has `refresh_token` among its `grant_types`.",
  },
  scopeSelection: {
    binds: "client",
    at: "mj7wwj a61j2r dvl7c0 ahpiow",
    summary:
      "A first login asks for the challenge's scopes, or else for all that the resource lists, or else for none.",
  },
  stepUp: {
    binds: "client",
    at: "ka3m0k tu4m3z",
    summary: "After a 403 for too little scope, a client that acts for a user asks for more.",
  },
  scopesKept: {
    binds: "client",
    at: "6n5c12",
    summary: "A login for more scope also asks for the scopes that the client had.",
  },
  retryLimit: {
    binds: "client",
    at: "jxycjb",
    summary: "A client stops logging in again for a request that is refused each time.",
  },
  mixUpPrevented: {
    ...WITH_OAUTH,
    at: "l44l0q w6mmid o0k7o2 1pfqd7",
    summary:
      "A client that uses several authorization servers takes a response only from the one that it asked.",
  },
  authenticates: {
    ...WITH_OAUTH,
    at: "0ze9sw uka1fn ea3qb7",
    summary: "A client that was issued a secret or has a key proves it in each token request.",
  },
  oneMethod: {
    ...WITH_OAUTH,
    at: "ivkizs wucoz7",
    summary: "A request authenticates the client in one way only.",
  },
  clientIdSent: {
    ...WITH_OAUTH,
    at: "ovs7ft 5qzfvs",
    summary: "A client that does not authenticate sends its `client_id` with the code.",
  },
  tokenRequest: {
    ...WITH_OAUTH,
    at: "mp51jv 44m70k",
    summary: "A token request is a POST of a form that has a `grant_type`.",
  },
  verifierSent: {
    ...WITH_OAUTH,
    at: "n4t3k1",
    summary: "A code is sent with the verifier from which its challenge was made.",
  },
  sameRedirectUri: {
    ...WITH_OAUTH,
    at: "u8ee3v",
    summary: "The `redirect_uri` of a token request is that of the authorization request.",
  },
  codeSentOnce: { ...WITH_OAUTH, at: "z4ex9w", summary: "A client redeems a code only once." },
  refreshReplaced: {
    ...WITH_OAUTH,
    at: "0ue2mw d9jt9w",
    level: "MUST",
    summary: "A client that gets a new refresh token no longer uses the old one.",
  },
  earlyExpiry: {
    ...WITH_OAUTH,
    at: "6wsdx0",
    summary: "A client reckons with a token that ends before its stated lifetime does.",
  },
  unknownIgnored: {
    ...WITH_OAUTH,
    at: "9q2vr9 lc8hgm",
    summary: "A client passes over what it does not know in an authorization or token response.",
  },
  tokenOpaque: {
    ...WITH_OAUTH,
    at: "r0rbpd",
    summary: "A client does not count on being able to read an access token.",
  },
  certificatesChecked: {
    ...WITH_OAUTH,
    at: "tca8my efdez0",
    summary: "A client sends tokens over TLS, and checks the server's certificate.",
    unseen: "The probe serves plain HTTP on loopback, and a capture does not show TLS.",
  },
  callbackSafe: {
    ...WITH_OAUTH,
    at: "lmo8n3 a86uxu z2er7w kk9dnp",
    summary: "A client's callback takes no forged or replayed response, and redirects to no one.",
    unseen: INSIDE,
  },
});
