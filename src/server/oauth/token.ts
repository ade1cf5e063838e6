/** The token endpoint with its three grant types, and the revocation endpoint. */
import { createHash } from "node:crypto";
import { scopesIn } from "../../wire/scopes.ts";
import type { HttpAnswer, IncomingRequest } from "../kit/layer.ts";
import { emptyAnswer } from "../kit/transports/answers.ts";
import { isPublic } from "./clients.ts";
import { issue, type Grant } from "./grants.ts";
import {
  formOf,
  OAuthRefusal,
  optional,
  required,
  resourceIn,
  uncachedAnswer,
} from "./messages.ts";
import type { AuthorizationState } from "./state.ts";
import type { RegisteredClient } from "./settings.ts";

interface Granted {
  grant: Grant;
  scopes: string[];
  /** A new refresh token goes with the access token. */
  refresh: boolean;
}

type GrantType = (
  server: AuthorizationState,
  form: URLSearchParams,
  client: RegisteredClient,
) => Granted;

const invalidGrant = (why: string) => new OAuthRefusal("invalid_grant", why);

const byCode: GrantType = ({ grants, settings }, form, client) => {
  const code = grants.codes.get(required(form, "code"));
  if (code?.grant.clientId !== client.id || code.expiresAt <= settings.now()) {
    throw invalidGrant("The code is unknown, or has expired.");
  }
  const verifier = required(form, "code_verifier");
  if (createHash("sha256").update(verifier).digest("base64url") !== code.challenge) {
    throw invalidGrant("The code_verifier does not match the code_challenge.");
  }
  if ((optional(form, "redirect_uri") ?? code.redirectUri) !== code.redirectUri) {
    throw invalidGrant("The redirect_uri is not that of the authorization request.");
  }
  requireSameResource(code.grant, form);
  spend(code, "code");
  return { grant: code.grant, scopes: code.grant.scopes, refresh: settings.refreshTokens };
};

const byRefreshToken: GrantType = ({ grants }, form, client) => {
  const token = grants.refresh.get(required(form, "refresh_token"));
  if (token?.grant.clientId !== client.id || token.grant.revoked) {
    throw invalidGrant("The refresh token is unknown, or was revoked.");
  }
  const { grant } = token;
  const asked = scopesIn(optional(form, "scope")).filter((one) => one !== "offline_access");
  if (!asked.every((scope) => grant.scopes.includes(scope))) {
    throw new OAuthRefusal("invalid_scope", "A refresh cannot add a scope.");
  }
  requireSameResource(grant, form);
  if (isPublic(client)) spend(token, "refresh token");
  return { grant, scopes: asked.length > 0 ? asked : grant.scopes, refresh: isPublic(client) };
};

const byClientCredentials: GrantType = ({ settings }, form, client) => {
  if (isPublic(client)) {
    throw new OAuthRefusal("unauthorized_client", "This grant needs a secret or a key.");
  }
  const scopes = scopesIn(optional(form, "scope")).filter((one) => settings.scopes.includes(one));
  const grant = { clientId: client.id, subject: client.id, scopes, resource: resourceIn(form) };
  return { grant, scopes, refresh: false };
};

export const GRANT_TYPES = new Map([
  ["authorization_code", byCode],
  ["refresh_token", byRefreshToken],
  ["client_credentials", byClientCredentials],
]);

/** A second use means that someone has a copy, so the whole grant ends. */
function spend(entry: { grant: Grant; used?: boolean }, what: string): void {
  if (entry.used) {
    entry.grant.revoked = true;
    throw invalidGrant(`The ${what} has been used already.`);
  }
  entry.used = true;
}

function requireSameResource(grant: Grant, form: URLSearchParams): void {
  const resource = resourceIn(form);
  grant.resource ??= resource;
  if (resource !== undefined && resource !== grant.resource) {
    throw new OAuthRefusal("invalid_target", "The grant is for another resource.");
  }
}

function callerOf(server: AuthorizationState, request: IncomingRequest, form: URLSearchParams) {
  const issuer = server.issuerFor(request);
  return server.clients.authenticate(request, form, [issuer, `${issuer}/token`]);
}

export function token(server: AuthorizationState, request: IncomingRequest): HttpAnswer {
  const { grants, settings } = server;
  const form = formOf(request);
  const grantType = GRANT_TYPES.get(required(form, "grant_type"));
  if (!grantType) throw new OAuthRefusal("unsupported_grant_type", "Unknown grant_type.");
  const { grant, scopes, refresh } = grantType(server, form, callerOf(server, request, form));
  const expiresAt = settings.now() + settings.accessSeconds * 1000;
  return uncachedAnswer(200, {
    access_token: issue(grants.access, { grant, scopes, expiresAt }),
    token_type: "Bearer",
    expires_in: settings.accessSeconds,
    ...(scopes.length > 0 && { scope: scopes.join(" ") }),
    ...(refresh && { refresh_token: issue(grants.refresh, { grant }) }),
  });
}

export function revoke(server: AuthorizationState, request: IncomingRequest): HttpAnswer {
  const form = formOf(request);
  const client = callerOf(server, request, form);
  const given = required(form, "token");
  const grant = (server.grants.refresh.get(given) ?? server.grants.access.get(given))?.grant;
  if (grant?.clientId === client.id) grant.revoked = true;
  return emptyAnswer(200);
}
