/** Puts the probe's server behind a login, with an authorization server on the same origin. */
import { editChallenge, editDocument, hide } from "../../../../server/demo/modules/oauth.ts";
import type { IncomingRequest, Layer } from "../../../../server/kit/layer.ts";
import { isSafeRedirect } from "../../../../server/oauth/clients.ts";
import { protectedResource } from "../../../../server/oauth/resource.ts";
import { AuthorizationServer } from "../../../../server/oauth/server.ts";
import type { AuthorizationSettings } from "../../../../server/oauth/settings.ts";
import { RESOURCE_METADATA } from "../../../../wire/well-known.ts";

/** The client that every scenario's authorization server has on record. */
export const GIVEN_CLIENT = { id: "mcp-witness-probe", secret: "mcp-witness-probe-secret" };
export const SCOPES = { read: "probe:read", write: "probe:write", admin: "probe:admin" };

const CUSTOM_PATH = "/about/resource.json";

export interface SiteSettings {
  issuer?: Partial<AuthorizationSettings>;
  /** The one place of the resource's metadata. Otherwise it is in every well-known one. */
  resourceAt?: "custom" | "path" | "root" | "nowhere";
  /** Where the scopes are named. Otherwise the challenge and the metadata each name their own. */
  scopesIn?: "metadata" | "nowhere";
  scopesFor?: (request: IncomingRequest) => string[];
}

export class LoginSite {
  /** The one whose tokens are taken. A scenario may put another in its place. */
  issuer: AuthorizationServer;
  readonly #issuers: AuthorizationServer[] = [];
  /** We fetch no client's document and were told no client's callback, so we take its word. */
  readonly #redirectUris: string[] = [];

  constructor(private readonly settings: SiteSettings) {
    this.issuer = this.addIssuer(settings.issuer);
  }

  addIssuer(settings: Partial<AuthorizationSettings> = {}): AuthorizationServer {
    const redirectUris = this.#redirectUris;
    const issuer = new AuthorizationServer({
      scopes: this.settings.scopesIn === "nowhere" ? [] : Object.values(SCOPES),
      authMethods: ["none", "client_secret_basic", "client_secret_post"],
      clients: [{ ...GIVEN_CLIENT, redirectUris }],
      clientDocument: (url) => ({ client_id: url, redirect_uris: redirectUris }),
      ...settings,
    });
    this.#issuers.push(issuer);
    return issuer;
  }

  layers(): Layer[] {
    const { scopesIn, scopesFor = () => [SCOPES.read] } = this.settings;
    const issuers: Layer = {
      http: (request, next) => {
        const uri = request.url.searchParams.get("redirect_uri");
        if (uri && isSafeRedirect(uri)) this.#redirectUris.splice(0, 1, uri);
        const serve = this.#issuers.reduce(
          (inner, issuer) => async (passed) => issuer.http(passed, inner),
          next,
        );
        return serve(request);
      },
    };
    const resource = protectedResource({
      issuerFor: (request) => this.issuer.issuerFor(request),
      introspect: (token) => this.issuer.introspect(token),
      scopes: scopesIn === "nowhere" ? undefined : [SCOPES.read, SCOPES.write],
      scopesFor: scopesIn ? undefined : scopesFor,
    });
    return [...this.#placing(), issuers, resource];
  }

  #placing(): Layer[] {
    const unpointed = editChallenge((text) =>
      text.replace(/resource_metadata="[^"]*"/, 'realm="probe"'),
    );
    switch (this.settings.resourceAt) {
      case undefined:
        return [];
      case "path":
        return [unpointed, hide(/protected-resource\/?$/)];
      case "root":
        return [unpointed, hide(/protected-resource\/./)];
      case "nowhere":
        return [unpointed, hide(/protected-resource/)];
      case "custom":
        return [
          editChallenge((text) => text.replace(`${RESOURCE_METADATA}/mcp`, CUSTOM_PATH)),
          hide(/protected-resource/),
          {
            http(request, next) {
              const url = new URL(`${RESOURCE_METADATA}/mcp`, request.url);
              return next(request.url.pathname === CUSTOM_PATH ? { ...request, url } : request);
            },
          },
        ];
    }
  }
}

export const editServerMetadata = (edit: Parameters<typeof editDocument>[1]) =>
  editDocument("/.well-known/oauth-authorization-server", edit);
