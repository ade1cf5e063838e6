// Logins that fail, each with the party that is at fault.
import { editChallenge, editDocument, hide } from "../../../src/server/demo/modules/oauth.ts";
import { editAnswer, intercept, jsonAnswer, setHeader } from "../../../src/server/demo/wrap.ts";

const ISSUER = "server/authorization server";
const RESOURCE_METADATA = "/.well-known/oauth-protected-resource";
const SERVER_METADATA = "/.well-known/oauth-authorization-server";

const refuse = (path, error, when = () => true) =>
  intercept(
    (request) =>
      request.url.pathname === path && when(request) && jsonAnswer(400, JSON.stringify({ error })),
  );
const isRefresh = ({ body }) => body.includes("grant_type=refresh_token");
const isList = ({ body }) => body.includes("tools/list");

const sendBack = (edit) =>
  editAnswer((answer) => {
    if (answer.status !== 302) return;
    const url = new URL(answer.headers[0][1]);
    edit(url.searchParams);
    answer.headers[0][1] = url.href;
  });
const deny = (error) => sendBack((params) => (params.delete("code"), params.set("error", error)));

const nginxPage = (path, status) =>
  intercept(
    ({ url }) =>
      url.pathname.startsWith(path) && {
        status,
        headers: [["Content-Type", "text/html"]],
        body: `<html><body><center><h1>${status}</h1></center><hr><center>nginx</center></body></html>`,
      },
  );

/** Ends each token after it has served one request, as often as `times` says. */
const expiring = (times) => {
  const [used, ended] = [new Set(), new Set()];
  return {
    http(request, next) {
      const token = request.headers.find(([name]) => /^authorization$/i.test(name))?.[1];
      if (used.has(token) && ended.size < times) ended.add(token);
      if (token) used.add(token);
      return next(ended.has(token) ? setHeader(request, "Authorization", "Bearer x") : request);
    },
  };
};

const moreScope = { scopesFor: (request) => (isList(request) ? ["read", "write"] : ["read"]) };

/** `says` matches the ruling. `only` names the one kind of file that can show the cause. */
export const LOGIN_DISPUTES = {
  "a refused registration": {
    layers: () => [refuse("/register", "invalid_client_metadata")],
    check: "settle/login-served",
    party: ISSUER,
    says: /at the registration.*invalid_client_metadata/,
  },
  "a registration with a plain http redirect": {
    quirks: ["plain-http-redirect"],
    party: "client",
    says: /invalid_redirect_uri.*neither https/,
  },
  "a token request refused for the server's own resource": {
    layers: () => [refuse("/token", "invalid_target")],
    party: ISSUER,
    says: /at the token request.*invalid_target.*exactly as the server/,
  },
  "a resource with a slash added": {
    quirks: ["resource-slash"],
    layers: () => [refuse("/token", "invalid_target", ({ body }) => body.includes("mcp%2F"))],
    party: "client",
    says: /invalid_target.*slash/,
    // The recorder puts the server's own name in its place.
    only: "har",
  },
  "a token request without the secret": {
    quirks: ["no-secret"],
    issuer: { authMethods: ["client_secret_post"] },
    party: "client",
    says: /invalid_client.*no client_secret/,
  },
  "a token request without the verifier": {
    quirks: ["no-verifier"],
    party: "client",
    says: /no code_verifier/,
  },
  "a token request in JSON": { quirks: ["json-token-request"], party: "client", says: /is JSON/ },
  "a login without PKCE": { quirks: ["no-pkce"], party: "client", says: /no code_challenge/ },
  "an unregistered redirect URI": {
    quirks: ["other-redirect"],
    party: "client",
    says: /at the authorization request.*registered/,
  },
  "a token response without a token": {
    layers: () => [editDocument("/token", (answer) => delete answer.access_token)],
    party: ISSUER,
    says: /has no access_token/,
  },
  "a token response without a type": {
    layers: () => [editDocument("/token", (answer) => delete answer.token_type)],
    party: ISSUER,
    says: /after the token request.*no token_type/,
  },
  "a wrong iss": {
    layers: () => [sendBack((params) => params.set("iss", "https://other.example"))],
    party: ISSUER,
    says: /other\.example/,
  },
  "a published scope that is refused": {
    layers: () => [deny("invalid_scope")],
    party: ISSUER,
    says: /invalid_scope.*names itself/,
  },
  "a scope of the client's own": {
    check: "settle/login-completed",
    quirks: ["own-scope"],
    layers: () => [deny("invalid_scope")],
    party: "client",
    says: /"everything", which it was not offered/,
  },
  "a user who declines": {
    layers: () => [deny("access_denied")],
    party: "none",
    says: /access_denied.*declined/,
  },
  "a server that refuses the token just issued": {
    resource: { introspect: () => undefined },
    party: "server",
    says: /use of the token.*invalid_token.*just as it was issued/,
  },
  "a token that is never sent": { quirks: ["keeps-token"], party: "client", says: /without it/ },
  "the refresh token sent as the access token": {
    quirks: ["sends-refresh-token"],
    party: "client",
    says: /refresh_token in its place/,
  },
  "a 403 loop for a scope that the token has": {
    layers: () => [
      intercept(
        (request) =>
          isList(request) && {
            status: 403,
            headers: [["WWW-Authenticate", 'Bearer error="insufficient_scope", scope="read"']],
          },
      ),
    ],
    party: "server",
    says: /3 such refusals.*issued with that scope/,
  },
  "a 403 loop for a scope that is never granted": {
    issuer: { scopes: ["read"] },
    resource: moreScope,
    party: ISSUER,
    says: /did not grant it/,
  },
  "a 403 that the client ignores": {
    quirks: ["ignores-403"],
    resource: moreScope,
    party: "client",
    says: /no login that asks for it/,
  },
  "a refresh token that is refused at once": {
    quirks: ["keeps-refresh-token"],
    layers: () => [expiring(1), refuse("/token", "invalid_grant", isRefresh)],
    party: ISSUER,
    says: /at the refresh.*invalid_grant.*just issued/,
  },
  "a replaced refresh token used again": {
    quirks: ["keeps-refresh-token"],
    layers: () => [expiring(2)],
    party: "client",
    says: /at the refresh.*had replaced/,
  },
  "a dead refresh token sent again and again": {
    quirks: ["never-logs-in-again"],
    layers: () => [expiring(1), refuse("/token", "invalid_grant", isRefresh)],
    party: "client",
    says: /began no new login/,
  },
  "an ended token that is not refreshed": {
    quirks: ["logs-in-once"],
    layers: () => [expiring(1)],
    party: "client",
    says: /no use of it/,
  },
  "a challenge that points at nothing": {
    quirks: ["no-fallback"],
    layers: () => [hide(/protected-resource/)],
    party: "server",
    says: /at the resource's metadata.*404/,
    repro: true,
  },
  "an issuer without metadata": {
    issuer: { metadataAt: "none" },
    party: ISSUER,
    says: /none of its well-known addresses/,
    repro: true,
  },
  "metadata of another issuer": {
    layers: () => [editDocument(SERVER_METADATA, (data) => (data.issuer = "https://a.example"))],
    party: ISSUER,
    says: /a\.example/,
  },
  "metadata of another resource": {
    layers: () => [
      editDocument(RESOURCE_METADATA, (data) => (data.resource = "https://a.example")),
    ],
    party: "server",
    says: /a\.example/,
  },
  "a proxy that keeps the well-known paths": {
    layers: () => [nginxPage("/.well-known", 404), nginxPage("/register", 404)],
    party: "intermediary",
    says: /resource's metadata.*page of nginx/,
    repro: true,
  },
  "a proxy that blocks the token request": {
    layers: () => [nginxPage("/token", 403)],
    party: "intermediary",
    says: /token request.*page of nginx/,
  },
  "a proxy that drops the token": {
    layers: () => [
      editAnswer((answer) => answer.headers.push(["Via", "1.1 Caddy"])),
      editChallenge((text) => `${text}, error_description="Missing Authorization header"`),
      { http: (request, next) => next(setHeader(request, "Authorization", undefined)) },
    ],
    party: "intermediary",
    says: /Caddy stands between/,
  },
  "a gateway that does not reach the token endpoint": {
    layers: () => [nginxPage("/token", 502)],
    party: "undetermined",
    says: /502 comes from a gateway/,
  },
  "a gateway that renames the challenge": {
    layers: () => [
      editAnswer(
        ({ status, headers }) => status === 401 && (headers[0][0] = "x-remapped-www-authenticate"),
      ),
      hide(/well-known|register/),
    ],
    party: "intermediary",
    says: /x-remapped/,
  },
  "a code refused while its verifier is hidden": {
    quirks: ["new-verifier"],
    party: "undetermined",
    says: /invalid_grant.*Either/,
  },
};
