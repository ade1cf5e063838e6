/** A conforming OAuth 2.1 authorization server that consents by itself. It is a layer of the kit. */
import type { JsonObject } from "../../wire/json.ts";
import { OAUTH_METADATA, OPENID_METADATA } from "../../wire/well-known.ts";
import type { HttpAnswer, IncomingRequest, Layer } from "../kit/layer.ts";
import { jsonAnswer, notAllowed } from "../kit/transports/answers.ts";
import { authorize } from "./authorize.ts";
import { Clients } from "./clients.ts";
import { Grants, type IssuedAccess } from "./grants.ts";
import { forAllowedCallers, OAuthRefusal, originOf, uncachedAnswer } from "./messages.ts";
import { DEFAULT_SETTINGS, type AuthorizationSettings } from "./settings.ts";
import { GRANT_TYPES, revoke, token } from "./token.ts";

type Endpoint = [method: string, answer: (request: IncomingRequest) => HttpAnswer];

function answerAt([method, answer]: Endpoint, request: IncomingRequest): HttpAnswer {
  if (request.method !== method) return notAllowed(method);
  try {
    return answer(request);
  } catch (error) {
    if (!(error instanceof OAuthRefusal)) throw error;
    return uncachedAnswer(error.status, error.fields, error.headers);
  }
}

export class AuthorizationServer implements Layer {
  /** Read at each request, so a change takes effect at once. */
  readonly settings: AuthorizationSettings;
  readonly clients: Clients;
  readonly grants = new Grants();

  constructor(settings: Partial<AuthorizationSettings> = {}) {
    this.settings = { ...DEFAULT_SETTINGS, ...settings };
    this.clients = new Clients(this.settings);
  }

  issuerFor(request: IncomingRequest): string {
    return originOf(request) + this.settings.issuerPath;
  }

  /** What an access token stands for, if it is valid. */
  introspect(accessToken: string): IssuedAccess | undefined {
    const access = this.grants.access.get(accessToken);
    const valid = access && !access.grant.revoked && access.expiresAt > this.settings.now();
    return valid ? access : undefined;
  }

  http(request: IncomingRequest, next: (request: IncomingRequest) => Promise<HttpAnswer>) {
    const endpoint = this.#endpointAt(request.url.pathname);
    if (!endpoint) return next(request);
    return forAllowedCallers(request, next, () => answerAt(endpoint, request));
  }

  #endpointAt(path: string): Endpoint | undefined {
    const { issuerPath, metadataAt, dynamicRegistration } = this.settings;
    const metadataPath = {
      oauth: OAUTH_METADATA + issuerPath,
      openid: OPENID_METADATA + issuerPath,
      "openid-appended": issuerPath + OPENID_METADATA,
      none: undefined,
    }[metadataAt];
    switch (path) {
      case metadataPath:
        return ["GET", (request) => jsonAnswer(200, JSON.stringify(this.#metadata(request)))];
      case `${issuerPath}/authorize`:
        return ["GET", (request) => authorize(this, request)];
      case `${issuerPath}/token`:
        return ["POST", (request) => token(this, request)];
      case `${issuerPath}/revoke`:
        return ["POST", (request) => revoke(this, request)];
      case dynamicRegistration && `${issuerPath}/register`:
        return ["POST", ({ body }) => uncachedAnswer(201, this.clients.register(body))];
      default:
        return undefined;
    }
  }

  #metadata(request: IncomingRequest): JsonObject {
    const { settings } = this;
    const issuer = this.issuerFor(request);
    return {
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      revocation_endpoint: `${issuer}/revoke`,
      ...(settings.dynamicRegistration && { registration_endpoint: `${issuer}/register` }),
      response_types_supported: ["code"],
      grant_types_supported: [...GRANT_TYPES.keys()].filter(
        (type) => type !== "refresh_token" || settings.refreshTokens,
      ),
      code_challenge_methods_supported: ["S256"],
      token_endpoint_auth_methods_supported: [...settings.authMethods],
      token_endpoint_auth_signing_alg_values_supported: ["ES256", "RS256"],
      ...(settings.scopes.length > 0 && { scopes_supported: [...settings.scopes] }),
      ...(settings.clientDocument && { client_id_metadata_document_supported: true }),
      ...(settings.iss && { authorization_response_iss_parameter_supported: true }),
      // OpenID Connect requires these, though we issue no ID token.
      ...(settings.metadataAt.startsWith("openid") && {
        jwks_uri: `${issuer}/jwks`,
        subject_types_supported: ["public"],
        id_token_signing_alg_values_supported: ["RS256"],
      }),
    };
  }
}
