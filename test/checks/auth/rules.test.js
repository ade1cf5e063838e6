import { expect, it } from "vitest";
import { RULES } from "../../../src/checks/index.ts";
import { ENDPOINT, Traffic } from "../../support/traffic.js";
import { authRules } from "../sets.js";

const ISSUER = "https://login.test";
const POINTER = "http://127.0.0.1:3000/.well-known/oauth-protected-resource/mcp";
const CHALLENGE = { "WWW-Authenticate": `Bearer resource_metadata="${POINTER}"` };
const bearer = { headers: { Authorization: "Bearer REDACTED-1" } };

const form = (usual, changes) =>
  new URLSearchParams(
    Object.entries({ ...usual, ...changes }).filter(([, value]) => value !== undefined),
  ).toString();

/** A whole login by a conforming client, but for the changes. */
const login =
  (changes = {}) =>
  (t) => {
    const session = t.http(changes.revision ?? "2026-07-28", { handshake: false });
    const opening = session.modern
      ? session.request("server/discover")
      : session.request("initialize", { protocolVersion: session.revision });
    session.post(opening, { status: 401, headers: CHALLENGE });
    const get = (url, answer) => t.exchange({ method: "GET", url }, answer);
    get(changes.resourceUrl ?? POINTER, {
      body: { resource: ENDPOINT, authorization_servers: [ISSUER] },
    });
    const endpoints = {
      authorization_endpoint: `${ISSUER}/a`,
      token_endpoint: `${ISSUER}/t`,
      registration_endpoint: `${ISSUER}/r`,
    };
    const metadata = {
      issuer: ISSUER,
      ...endpoints,
      code_challenge_methods_supported: ["S256"],
      ...changes.metadata,
    };
    get(`${ISSUER}/.well-known/${changes.metadataPath ?? "oauth-authorization-server"}`, {
      body: metadata,
    });
    const redirect_uri = "http://localhost:9/back";
    t.exchange(
      {
        url: `${ISSUER}/r`,
        body: {
          redirect_uris: [redirect_uri],
          application_type: "native",
          ...changes.registration,
        },
      },
      { status: 201 },
    );
    const asked = {
      response_type: "code",
      client_id: "c",
      redirect_uri,
      state: "s",
      resource: ENDPOINT,
      code_challenge: "x",
      code_challenge_method: "S256",
    };
    get(`${ISSUER}/a?${form(asked, changes.authorization)}`, { status: 302 });
    t.exchange({ url: `${ISSUER}/a`, body: "user=someone" }, { status: 302 });
    t.exchange(
      {
        url: `${ISSUER}/t`,
        body: form({ grant_type: "authorization_code", resource: ENDPOINT }, changes.token),
      },
      { body: {} },
    );
  };

const refusedWith = (status, headers) => (t) =>
  t.http().post({ jsonrpc: "2.0", id: 9, method: "ping" }, { status, headers });

function forgetsToken(t, answer = { status: 401, headers: CHALLENGE }) {
  const session = t.http();
  session.ask("ping", {}, undefined, bearer);
  session.get(answer);
}

const BREACHES = [
  ["auth/challenge fail", refusedWith(401)],
  ["auth/challenge fail", refusedWith(401, { "WWW-Authenticate": 'realm="x"' })],
  [
    "auth/challenge-untouched fail",
    refusedWith(401, { "x-amzn-Remapped-WWW-Authenticate": "Bearer" }),
  ],
  [
    "auth/insufficient-scope warn",
    refusedWith(401, { "WWW-Authenticate": 'Bearer error="insufficient_scope", scope="a"' }),
  ],
  [
    "client/token-in-header fail",
    (t) => t.http("2025-06-18", { url: `${ENDPOINT}?access_token=REDACTED-1` }),
  ],
  ["client/token-every-request fail", forgetsToken],
  ["client/token-every-request fail", (t) => forgetsToken(t, { status: 405 })],
  ["client/follows-challenge fail", login({ resourceUrl: POINTER.replace(/\/mcp$/, "") })],
  [
    "client/follows-challenge warn",
    login({ revision: "2025-06-18", resourceUrl: POINTER.replace(/\/mcp$/, "") }),
  ],
  ["client/checks-issuer warn", login({ metadata: { issuer: `${ISSUER}/` } })],
  ["client/checks-issuer fail", login({ metadata: { issuer: "https://other.test" } })],
  ["client/pkce fail", login({ authorization: { code_challenge: undefined } })],
  ["client/pkce warn", login({ authorization: { code_challenge_method: "plain" } })],
  ["client/pkce fail", login({ metadata: { code_challenge_methods_supported: undefined } })],
  ["client/resource-parameter fail", login({ token: { resource: undefined } })],
  ["client/resource-parameter fail", login({ authorization: { resource: "https://other.test" } })],
  ["client/login-state warn", login({ authorization: { state: undefined } })],
  ["client/login-urls fail", login({ authorization: { redirect_uri: "http://app.test/back" } })],
  ["client/login-urls fail", login({ authorization: { redirect_uri: "app://back" } })],
  [
    "client/login-urls fail",
    login({
      authorization: { client_id: "https://app.test" },
      metadata: { client_id_metadata_document_supported: true },
    }),
  ],
  ["client/application-type fail", login({ registration: { application_type: undefined } })],
];

function breachesOf(play, options) {
  const traffic = new Traffic({ source: "har", ...options });
  play(traffic);
  return traffic.breaches(authRules).map(({ check, verdict }) => `${check} ${verdict}`);
}

it.each(BREACHES)("%s (%#)", (expected, play) => {
  expect(breachesOf(play)).toEqual([expected]);
});

it("has a breach for every rule", () => {
  expect(new Set(BREACHES.map(([line]) => line.split(" ")[0]))).toEqual(
    new Set(authRules.map(({ id }) => id)),
  );
});

it("passes a conforming login", () => {
  const traffic = new Traffic({ source: "har" });
  login()(traffic);
  const unpassed = traffic.judge(authRules).filter(({ verdict }) => verdict !== "pass");
  expect(unpassed.map(({ check }) => check).sort()).toEqual([
    "auth/insufficient-scope",
    "client/checks-issuer",
    "client/token-every-request",
    "client/token-in-header",
  ]);
});

it("holds a client only to the revision that it speaks", () => {
  const older = {
    revision: "2025-03-26",
    token: { resource: undefined },
    registration: { application_type: undefined },
  };
  expect(breachesOf(login(older))).toEqual([]);
});

it("misses no token that the exporter may have stripped", () => {
  expect(breachesOf(forgetsToken, { blind: ["credentials"] })).toEqual([]);
});

it.each([
  ["a registered id that looks like a URL", { authorization: { client_id: "https://app.test" } }],
  ["the listed issuer's metadata at another path", { metadataPath: "openid-configuration/v2" }],
])("lets %s pass", (_, changes) => {
  expect(breachesOf(login(changes))).toEqual([]);
});

it("keeps apart the logins of two servers on one origin", () => {
  const play = (t) => {
    const [mine, other] = [ENDPOINT, `${ENDPOINT}/other`];
    const exchange = t.exchange.bind(t);
    // The other server's challenge comes between ours and the first step of our login.
    t.exchange = (request, answer) => {
      const stream = exchange(request, answer);
      if (request.url !== mine || answer.status !== 401) return stream;
      const headers = { "WWW-Authenticate": `Bearer resource_metadata="${POINTER}/other"` };
      return exchange({ ...request, url: other }, { status: 401, headers });
    };
    login()(t);
  };
  expect(breachesOf(play)).toEqual([]);
});

it("leaves aside a login at an authorization server that the resource does not list", () => {
  const play = (t) => {
    login()(t);
    const body = { issuer: "https://sso.test", token_endpoint: "https://sso.test/t" };
    const url = "https://sso.test/.well-known/openid-configuration";
    t.exchange({ method: "GET", url }, { body });
    t.exchange({ url: body.token_endpoint, body: "grant_type=refresh_token" }, { body: {} });
  };
  expect(breachesOf(play)).toEqual([]);
});

function verdictAfterLogin(id, fields, answer) {
  const traffic = new Traffic({ source: "har" });
  login()(traffic);
  traffic.exchange({ url: `${ISSUER}/t`, body: form({ resource: ENDPOINT }, fields) }, answer);
  return traffic.verdict(RULES.find((rule) => rule.id === id));
}

it.each([
  ["first", "second", "pass"],
  ["REDACTED-1", "REDACTED-1", "fail"],
  ["[refresh_token redacted]", "first", "skip"],
  ["[refresh_token redacted]", "[refresh_token redacted]", "skip"],
])("a refresh with %s that gets %s is a %s", (sent, refresh_token, verdict) => {
  const fields = { grant_type: "refresh_token", client_id: "c", refresh_token: sent };
  const body = { access_token: "a", token_type: "Bearer", refresh_token };
  expect(verdictAfterLogin("auth/refresh-rotated", fields, { body })).toBe(verdict);
});

it("only warns of an error that comes with status 200", () => {
  const answer = { body: { error: "bad_verification_code" } };
  const fields = { grant_type: "authorization_code" };
  expect(verdictAfterLogin("auth/token-error", fields, answer)).toBe("warn");
});

it("gives no pass to a token request that names no client", () => {
  const answer = { status: 401, body: { error: "invalid_client" } };
  const fields = { grant_type: "client_credentials" };
  expect(verdictAfterLogin("client/authenticates", fields, answer)).toBe("skip");
});
