/** The OAuth requests of one client, for one resource, at one authorization server. */
import * as oauth from "oauth4webapi";
import { messageOf } from "../../errors.ts";
import { isFieldValue } from "../../wire/headers.ts";
import { arrayAt, brief, stringAt } from "../../wire/json.ts";
import { answerWords, errorWords, objectIn } from "../../wire/oauth.ts";
import { scopesIn } from "../../wire/scopes.ts";
import { webUrl } from "../../wire/well-known.ts";
import type { ClientRegistration } from "../token-source.ts";
import type { Answered, Endpoints } from "./endpoints.ts";
import { LoginFailure, TELL_THE_OWNER } from "./failure.ts";
import { clientAuthOf } from "./identity.ts";
import type { LoginTerms } from "./terms.ts";

/** An authorization request, with what we keep to check and to redeem its response. */
export interface Authorization {
  url: URL;
  state: string;
  verifier: string;
  redirectUri: string;
}

export interface Tokens {
  access: string;
  refresh?: string;
  /** In milliseconds since 1970. */
  issuedAt: number;
  expiresAt?: number;
  /** Absent if the server did not say, which means those that were asked for. */
  scopes?: string[];
}

type Form = Record<string, string | undefined>;

const MAX_LIFETIME_S = 1e9;

export class OAuthClient {
  readonly #server: oauth.AuthorizationServer;
  readonly #client: oauth.Client;

  constructor(
    readonly endpoints: Endpoints,
    readonly terms: Pick<LoginTerms, "server" | "resource">,
    readonly registration: ClientRegistration,
  ) {
    this.#server = terms.server;
    this.#client = { client_id: registration.id };
  }

  async authorization(redirectUri: string, wanted: readonly string[]): Promise<Authorization> {
    const { server, resource } = this.terms;
    assertPkce(server);
    const { url } = await this.endpoints.vet("authorization", server.authorization_endpoint);
    const [state, verifier] = [oauth.generateRandomState(), oauth.generateRandomCodeVerifier()];
    // Alone, it would take the place of the server's default scopes.
    const offline =
      wanted.length > 0 && arrayAt(server, "scopes_supported").includes("offline_access");
    const scopes = new Set([...wanted, ...(offline ? ["offline_access"] : [])]);
    const query = {
      response_type: "code",
      client_id: this.registration.id,
      redirect_uri: redirectUri,
      state,
      code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      resource,
      scope: [...scopes].join(" "),
      // OpenID Connect grants offline access only after asking for consent.
      prompt: scopes.has("offline_access") ? "consent" : undefined,
    };
    for (const [name, value] of given(query)) url.searchParams.set(name, value);
    return { url, state, verifier, redirectUri };
  }

  /** The form that redeems an authorization response, once its `iss` and `state` are right. */
  codeGrant({ state, verifier, redirectUri }: Authorization, response: URL): Form {
    const failure = (why: string, next = TELL_THE_OWNER, party: "server" | "client" = "server") =>
      new LoginFailure("authorization", why, { party, next });
    try {
      oauth.validateAuthResponse(this.#server, this.#client, response, state);
    } catch (error) {
      // The library checks `iss` first, so these are the words of the right server.
      if (!(error instanceof oauth.AuthorizationResponseError)) {
        throw failure(`The authorization response cannot be trusted: ${messageOf(error)}.`);
      }
      const words = errorWords(Object.fromEntries(response.searchParams));
      const why = `The authorization server refused the authorization request with ${words}.`;
      throw error.error === "access_denied"
        ? failure(why, "Log in again, as a user who has access, and give your consent.", "client")
        : failure(why);
    }
    const code = response.searchParams.get("code");
    if (!code) throw failure("The authorization response has neither a code nor an error.");
    return {
      grant_type: "authorization_code",
      code,
      redirect_uri: redirectUri,
      code_verifier: verifier,
    };
  }

  /** Sends a token request, and returns the exchange whatever the answer is. */
  async post({ grant_type = "", ...form }: Form): Promise<Answered> {
    const step = grant_type === "refresh_token" ? "refresh" : "token";
    await this.endpoints.vet(step, this.#server.token_endpoint);
    const parameters = given({ ...form, resource: this.terms.resource });
    return this.#through(step, (server, client, auth, options) =>
      oauth.genericTokenEndpointRequest(server, client, auth, grant_type, parameters, options),
    );
  }

  async tokens(form: Form): Promise<Tokens> {
    return this.tokensIn(await this.post(form));
  }

  async tokensIn(exchange: Answered): Promise<Tokens> {
    const form = new URLSearchParams(exchange.request.body);
    const step = form.get("grant_type") === "refresh_token" ? "refresh" : "token";
    const { response } = exchange;
    const body = objectIn(response.body);
    const failure = (why: string, next = TELL_THE_OWNER, party: "server" | "client" = "server") =>
      new LoginFailure(step, why, { party, next, exchange });
    if (response.status >= 300 || (body?.error && !body.access_token)) {
      const why = `The authorization server refused the ${step} request with ${answerWords(response)}.`;
      const ours = /^(invalid|unauthorized)_client$/.test(stringAt(body, "error") ?? "");
      // A client that the server itself has just registered cannot be the user's mistake.
      throw ours && !this.registration.dynamic
        ? failure(why, "Check the client's id, its secret or key, and its grant types.", "client")
        : failure(why);
    }
    const unusable = (why: string) =>
      failure(`The authorization server's answer to the ${step} request is of no use: ${why}.`);
    if (!body) throw unusable("it is no JSON object");
    // We have no use for an ID token, and many servers write null for what they leave out.
    const kept = Object.entries(body).filter(
      ([key, value]) => key !== "id_token" && value !== null,
    );
    const read = await oauth
      .processGenericTokenEndpointResponse(
        this.#server,
        this.#client,
        Response.json(Object.fromEntries(kept)),
      )
      .catch((error: unknown) => {
        throw unusable(messageOf(error).replace('"response" body ', "its "));
      });
    if (read.token_type !== "bearer") throw unusable(`its type is ${brief(read.token_type)}`);
    if (!isFieldValue(read.access_token)) throw unusable("its token cannot stand in a header");
    const issuedAt = Date.now();
    return {
      access: read.access_token,
      refresh: read.refresh_token,
      issuedAt,
      expiresAt: read.expires_in
        ? issuedAt + Math.min(read.expires_in, MAX_LIFETIME_S) * 1000
        : undefined,
      scopes: read.scope === undefined ? undefined : scopesIn(read.scope),
    };
  }

  /** Asks the server to end a grant. Says whether it did. */
  async revoke({ access, refresh }: Tokens): Promise<boolean> {
    if (!webUrl(this.#server.revocation_endpoint)) return false;
    const exchange = await this.#through("token", (server, client, auth, options) =>
      oauth.revocationRequest(server, client, auth, refresh ?? access, options),
    );
    return exchange.response.status === 200;
  }

  /** Lets the library make a request, and sends it over our link. */
  async #through(
    step: "token" | "refresh",
    request: (
      server: oauth.AuthorizationServer,
      client: oauth.Client,
      auth: oauth.ClientAuth,
      options: oauth.TokenEndpointRequestOptions,
    ) => Promise<Response>,
  ): Promise<Answered> {
    const auth = await clientAuthOf(this.registration, this.terms.server);
    return new Promise((resolve, reject) => {
      request(this.#server, this.#client, auth, {
        // `Endpoints` decides this, and allows http on loopback alone.
        [oauth.allowInsecureRequests]: true,
        [oauth.customFetch]: async (url, { headers, body }) => {
          resolve(await this.endpoints.send(step, url, Object.entries(headers), String(body)));
          return new Response();
        },
      }).catch(reject);
    });
  }
}

export function assertPkce(server: LoginTerms["server"]): void {
  if (arrayAt(server, "code_challenge_methods_supported").includes("S256")) return;
  throw new LoginFailure(
    "server-metadata",
    "The authorization server's metadata does not list the PKCE method S256, so a client has to stop.",
    { party: "server", next: TELL_THE_OWNER },
  );
}

function given(form: Form): [string, string][] {
  return Object.entries(form).filter((entry): entry is [string, string] => Boolean(entry[1]));
}
