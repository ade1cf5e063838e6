import { createHash } from "node:crypto";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { auth } from "@modelcontextprotocol/sdk/client/auth.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect, test } from "vitest";
import { startProtected } from "../../support/protected.js";

const REDIRECT = "http://127.0.0.1:9/callback";
const VERIFIER = "v".repeat(43);
const PUBLIC = { id: "app", redirectUris: ["http://127.0.0.1/callback"] };
const SECRET = { id: "a b", secret: "s:+t", redirectUris: [] };

/** Logs in with the SDK's own client, and lists the tools. */
async function toolsBySdk(serverUrl, extra = {}) {
  const kept = {};
  const provider = {
    redirectUrl: REDIRECT,
    clientMetadata: { redirect_uris: [REDIRECT] },
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    async redirectToAuthorization(url) {
      const { headers } = await fetch(url, { redirect: "manual" });
      kept.code = new URL(headers.get("location")).searchParams.get("code");
    },
    ...extra,
  };
  await auth(provider, { serverUrl });
  await auth(provider, { serverUrl, authorizationCode: kept.code });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StreamableHTTPClientTransport(new URL(serverUrl), { authProvider: provider }),
  );
  const { tools } = await client.listTools();
  await client.close();
  return { tools, client: kept.client };
}

describe("the SDK's client logs in", () => {
  test.for([
    {},
    { authMethods: ["none"] },
    { authMethods: ["client_secret_post"] },
    { metadataAt: "openid" },
    { issuerPath: "/tenant" },
    { issuerPath: "/tenant", metadataAt: "openid-appended" },
    { metadataAt: "none" },
  ])("with %j", async (settings) => {
    const { url } = await startProtected(settings);
    expect((await toolsBySdk(url)).tools).not.toEqual([]);
  });

  test("by the URL of its metadata document", async () => {
    const { url } = await startProtected({ dynamicRegistration: false });
    const clientMetadataUrl = "https://app.example/client.json";
    expect((await toolsBySdk(url, { clientMetadataUrl })).client.client_id).toBe(clientMetadataUrl);
  });
});

async function byHand(settings) {
  const { url, issuer } = await startProtected({ clients: [PUBLIC, SECRET], ...settings });
  const authorize = (more) => {
    const query = new URLSearchParams({
      client_id: PUBLIC.id,
      response_type: "code",
      redirect_uri: REDIRECT,
      code_challenge: createHash("sha256").update(VERIFIER).digest("base64url"),
      code_challenge_method: "S256",
      scope: "read",
      ...more,
    });
    return fetch(new URL(`/authorize?${query}`, url), { redirect: "manual" });
  };
  const returned = async (more) =>
    new URL((await authorize(more)).headers.get("location")).searchParams;
  const post = async (form, headers) => {
    const body = new URLSearchParams(form);
    return (await fetch(new URL("/token", url), { method: "POST", body, headers })).json();
  };
  const redeem = (code, more) =>
    post({
      grant_type: "authorization_code",
      client_id: PUBLIC.id,
      code,
      code_verifier: VERIFIER,
      ...more,
    });
  const logIn = async (more) => redeem((await returned(more)).get("code"));
  const use = async ({ access_token }) =>
    (await fetch(url, { method: "DELETE", headers: { Authorization: `Bearer ${access_token}` } }))
      .status;
  return { url, issuer, authorize, returned, post, redeem, logIn, use };
}

test("a bad authorization request is refused, and never sent to an unknown address", async () => {
  const { url, authorize, returned } = await byHand();
  expect((await authorize({ redirect_uri: `${REDIRECT}/x` })).status).toBe(400);
  expect(Object.fromEntries(await returned({ code_challenge: "", state: "s" }))).toMatchObject({
    error: "invalid_request",
    state: "s",
    iss: new URL(url).origin,
  });
});

test("a code needs its verifier, and a second use revokes its tokens", async () => {
  const { returned, redeem, use } = await byHand();
  const code = (await returned()).get("code");
  expect((await redeem(code, { code_verifier: "w".repeat(43) })).error).toBe("invalid_grant");
  const tokens = await redeem(code);
  expect(await use(tokens)).not.toBe(401);
  expect((await redeem(code)).error).toBe("invalid_grant");
  expect(await use(tokens)).toBe(401);
});

test("a refresh token works once", async () => {
  const { logIn, post } = await byHand();
  const refresh = ({ refresh_token }) =>
    post({ grant_type: "refresh_token", client_id: PUBLIC.id, refresh_token });
  const first = await logIn();
  const second = await refresh(first);
  expect(second.refresh_token).toMatch(/./);
  expect((await refresh(first)).error).toBe("invalid_grant");
  expect((await refresh(second)).error).toBe("invalid_grant");
});

test("a token needs the audience and the scope, and expires", async () => {
  const { issuer, logIn, use } = await byHand();
  expect(await use(await logIn({ resource: "https://other.example/mcp" }))).toBe(401);
  expect(await use(await logIn({ scope: "write" }))).toBe(403);
  const tokens = await logIn();
  issuer.settings.now = () => Date.now() + 3_601_000;
  expect(await use(tokens)).toBe(401);
});

test("client credentials need the secret, which is form-encoded in a Basic header", async () => {
  const { post } = await byHand();
  const form = { grant_type: "client_credentials" };
  const basic = (pair) => ({ Authorization: `Basic ${btoa(pair)}` });
  expect((await post(form, basic("a+b:s%3A%2Bt"))).token_type).toBe("Bearer");
  expect((await post(form, basic("a+b:wrong"))).error).toBe("invalid_client");
  expect((await post({ ...form, client_id: SECRET.id })).error).toBe("invalid_client");
  expect((await post({ ...form, client_id: PUBLIC.id })).error).toBe("unauthorized_client");
});

test("a page of another site cannot call the endpoints, and one on this machine can", async () => {
  const { url } = await startProtected();
  const from = (Origin) =>
    fetch(new URL("/.well-known/oauth-authorization-server", url), { headers: { Origin } });
  expect((await from("https://other.example")).status).toBe(403);
  const { headers } = await from("http://localhost:6274");
  expect(headers.get("access-control-allow-origin")).toBe("http://localhost:6274");
});
