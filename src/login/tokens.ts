/** A stored login in use: it supplies the token, and refreshes it for every run that shares the file. */
import type { HttpExchange } from "../capture/exchange.ts";
import type { RenewalSettings, TokenSource } from "../client/token-source.ts";
import { HttpLink } from "../client/http.ts";
import { LoginFailure } from "../client/oauth/failure.ts";
import type { ServerMetadata } from "../client/oauth/terms.ts";
import { WitnessError } from "../errors.ts";
import { header } from "../wire/headers.ts";
import type { StoredLogin } from "./format.ts";
import type { LoginFile } from "./store.ts";

/** A token is replaced this long before it expires, or at half its life if that is shorter. */
const MARGIN_MS = 30_000;
/** The pause after a refresh that failed, or whose token was refused in its turn. */
const PAUSE_MS = 5000;

function isExpiring({ tokens: { issuedAt, expiresAt = Infinity } }: StoredLogin): boolean {
  return Date.now() >= expiresAt - Math.min(MARGIN_MS, (expiresAt - issuedAt) / 2);
}

export class StoredTokens implements TokenSource {
  problem?: string;
  #login: StoredLogin;
  readonly #secrets = new Set<string>();
  #renewing?: Promise<boolean>;
  #failedAt = -Infinity;
  #refusedAt = -Infinity;
  /** A refresh token that the authorization server has called invalid. */
  #dead?: string;

  constructor(
    private readonly file: LoginFile,
    login: StoredLogin,
  ) {
    this.#login = this.#hold(login);
  }

  get url(): string {
    return this.#login.url;
  }

  get token(): string {
    return this.#login.tokens.access;
  }

  get due(): boolean {
    return isExpiring(this.#login) && Date.now() >= this.#failedAt + PAUSE_MS;
  }

  get secrets(): string[] {
    return [...this.#secrets];
  }

  get client() {
    const { client, server, redirectUri } = this.#login;
    return { registration: client, issuer: server.issuer, redirectUri };
  }

  async ready(settings: RenewalSettings): Promise<void> {
    if (this.due) await this.#renew(settings);
  }

  async renew({ request, response }: HttpExchange, settings: RenewalSettings): Promise<boolean> {
    if (header(request.headers, "authorization") !== `Bearer ${this.token}`) return true;
    // More scope takes the user's consent, so it is left to `login`.
    if (response?.status !== 401) return false;
    if (this.#renewing) return this.#renewing;
    if (Date.now() < this.#refusedAt + PAUSE_MS) return false;
    const renewed = await this.#renew(settings);
    this.#refusedAt = Date.now();
    return renewed;
  }

  #hold(login: StoredLogin): StoredLogin {
    const { tokens, client } = login;
    for (const secret of [tokens.access, tokens.refresh, client.secret]) {
      if (secret) this.#secrets.add(secret);
    }
    return (this.#login = login);
  }

  async #renew(settings: RenewalSettings): Promise<boolean> {
    if (Date.now() < this.#failedAt + PAUSE_MS) return false;
    return (this.#renewing ??= this.file
      .locked(() => this.#replace(settings))
      .catch((error: unknown) => {
        const known = error instanceof LoginFailure || error instanceof WitnessError;
        this.problem = known ? error.message : `Its refresh failed: ${String(error)}.`;
        return false;
      })
      .then((renewed) => {
        this.#renewing = undefined;
        if (renewed) this.problem = undefined;
        else this.#failedAt = Date.now();
        return renewed;
      }));
  }

  async #replace(settings: RenewalSettings): Promise<boolean> {
    // Another run may have refreshed it. Our own refresh token would then count as stolen.
    const login = this.file.read();
    if (!login) {
      this.problem = "It was removed by logout.";
      return false;
    }
    const changed = login.tokens.access !== this.token;
    this.#hold(login);
    if (changed && !isExpiring(login)) return true;

    const { refresh } = login.tokens;
    if (login.grantType === "authorization_code" && (!refresh || refresh === this.#dead)) {
      this.problem ??= "It has no refresh token.";
      return changed;
    }
    const [{ OAuthClient }, { Endpoints }] = await Promise.all([
      import("../client/oauth/client.ts"),
      import("../client/oauth/endpoints.ts"),
    ]);
    // This link outlives an interrupted run, or the old refresh token would be spent and the new lost.
    const own = new HttpLink({ url: login.url, ca: settings.ca }, settings);
    try {
      const terms = { server: login.server as ServerMetadata, resource: login.resource };
      const client = new OAuthClient(new Endpoints(own), terms, login.client);
      const exchange = await client.post(
        login.grantType === "client_credentials"
          ? { grant_type: "client_credentials", scope: login.scopes.join(" ") }
          : { grant_type: "refresh_token", refresh_token: refresh },
      );
      if (exchange.response.status === 400) this.#dead = refresh;
      const fresh = await client.tokensIn(exchange);
      const scopes = fresh.scopes ?? login.tokens.scopes;
      const tokens = { ...fresh, refresh: fresh.refresh ?? refresh, scopes };
      this.file.write(this.#hold({ ...login, tokens }));
      return true;
    } finally {
      own.close();
    }
  }
}
