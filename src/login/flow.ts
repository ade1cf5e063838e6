/** The steps of a login, from the server's challenge to a token that it takes. */
import type { Tape } from "../capture/tape.ts";
import { HttpLink } from "../client/http.ts";
import { AddressGuard } from "../client/oauth/addresses.ts";
import type { Browser } from "../client/oauth/browser.ts";
import { assertPkce, OAuthClient, type Tokens } from "../client/oauth/client.ts";
import { discoverOAuth, type Published } from "../client/oauth/discovery.ts";
import { Documents } from "../client/oauth/documents.ts";
import { Endpoints } from "../client/oauth/endpoints.ts";
import { LoginFailure, TELL_THE_OWNER } from "../client/oauth/failure.ts";
import type { ClientRegistration } from "../client/token-source.ts";
import { register } from "../client/oauth/registration.ts";
import { isSameIssuer, termsOf, type LoginTerms } from "../client/oauth/terms.ts";
import { headersOf, type HttpTarget } from "../client/target.ts";
import { Callback } from "../server/callback.ts";
import type { Revision } from "../spec/revisions.ts";
import { challengeParam } from "../wire/challenge.ts";
import { withHeader, type Header } from "../wire/headers.ts";
import { brief } from "../wire/json.ts";
import { errorWords } from "../wire/oauth.ts";
import { scopesIn } from "../wire/scopes.ts";
import { approach, type Approach } from "./approach.ts";
import { tokensByConsent } from "./consent.ts";
import type { StoredLogin } from "./format.ts";
import type { LoginOptions } from "./options.ts";

/** How often we ask for more scope in one login. */
const MAX_STEP_UPS = 2;

const union = (...lists: (readonly string[] | undefined)[]) => [
  ...new Set(lists.flatMap((list) => list ?? [])),
];

/** Its fields fill as it goes, so that a login that fails can still be judged. */
export class LoginFlow {
  challenge?: Approach & { kind: "refused" };
  published?: Published;
  /** Set once there is a token that is worth keeping. */
  login?: StoredLogin;
  /** The server's own, once it has let us in. */
  revision?: Revision;
  readonly notes: string[] = [];
  readonly #link: HttpLink;
  readonly #endpoints: Endpoints;
  #callback?: Callback;

  constructor(
    private readonly target: HttpTarget,
    private readonly options: LoginOptions & { tape: Tape; browser: Browser },
    private readonly earlier: StoredLogin | undefined,
  ) {
    this.#link = new HttpLink(target, options);
    this.#endpoints = new Endpoints(this.#link);
  }

  /** Throws a `LoginFailure` where it cannot go on. */
  async run(): Promise<void> {
    try {
      const terms = await this.#discover();
      await this.#logIn(terms).catch(async (error: unknown) => {
        const moved = await this.#movedFrom(terms, error);
        if (!moved) throw error;
        this.notes.push("The server changed its authorization server during the login.");
        await this.#callback?.close();
        await this.#logIn(moved);
      });
    } finally {
      await this.#callback?.close();
      this.#link.close();
    }
  }

  async #discover(): Promise<LoginTerms> {
    const link = this.#link;
    const first = await approach(this.target, this.options, true);
    if (first.kind === "failed") {
      throw new LoginFailure("challenge", first.problem.cause, { next: first.problem.next });
    }
    // A server that guards only some tools lets us in, and may offer a login all the same.
    if (first.kind === "refused") this.challenge = first;
    const headers = this.challenge?.exchange.response?.headers ?? [];
    const documents = new Documents(link, new AddressGuard(link.url), link.timeoutMs);
    this.published = await discoverOAuth(documents, link.url, headers);
    if (!this.published.usesOAuth && this.challenge?.exchange.response?.status !== 401) {
      throw this.challenge
        ? new LoginFailure("challenge", "The server answers 403, and offers no login.", {
            next: "A firewall or an access rule may be turning us away. Try --header.",
          })
        : new LoginFailure("challenge", "The server lets us in, and offers no login.", {
            next: "Use it without one.",
          });
    }
    return termsOf(this.published, headers, this.options.issuer ?? this.#issuerOfGivenClient());
  }

  /** A server that refuses a new token may have moved to another authorization server just then. */
  async #movedFrom(terms: LoginTerms, error: unknown): Promise<LoginTerms | undefined> {
    const refused = error instanceof LoginFailure && error.step === "access";
    // A client that the user gave is registered at the old one alone.
    if (!refused || this.options.clientId) return undefined;
    const now = await this.#discover().catch(() => undefined);
    return now && !isSameIssuer(now.server.issuer, terms.server.issuer) ? now : undefined;
  }

  /** A client's secret is for the authorization server that issued it, and goes to no other. */
  #issuerOfGivenClient(): string | undefined {
    const { earlier, options } = this;
    const same = options.clientId !== undefined && options.clientId === earlier?.client.id;
    return same ? earlier?.server.issuer : undefined;
  }

  async #logIn(terms: LoginTerms): Promise<void> {
    const { options } = this;
    const known = this.earlier && isSameIssuer(this.earlier.server.issuer, terms.server.issuer);
    const earlier = known ? this.earlier : undefined;
    // Without options of its own, a login goes the way of the one before it.
    const again = !options.clientId && !options.clientMetadata && !earlier?.client.dynamic;
    const model = again ? earlier : undefined;
    const grantType = options.clientCredentials
      ? "client_credentials"
      : (model?.grantType ?? "authorization_code");
    const redirectUri = options.redirectUri ?? model?.redirectUri;
    if (grantType === "authorization_code") {
      assertPkce(terms.server);
      await this.#endpoints.vet("authorization", terms.server.authorization_endpoint);
      this.#callback = await Callback.open(redirectUri);
    }
    await this.#endpoints.vet("token", terms.server.token_endpoint);
    const registration = model?.client ?? (await this.#registration(terms));
    const client = new OAuthClient(this.#endpoints, terms, registration);

    let scopes = union(earlier?.scopes, terms.scopes, options.scopes);
    for (let stepUps = 0; ; stepUps++) {
      const tokens = this.#callback
        ? await tokensByConsent(client, this.#callback, scopes, options)
        : await client.tokens({ grant_type: "client_credentials", scope: scopes.join(" ") });
      const outcome = await this.#tryOut(tokens);
      const { status, headers = [] } =
        (outcome.kind === "refused" && outcome.exchange.response) || {};
      if (status !== 401) {
        const { server, resource } = terms;
        const file = { kind: "mcp-witness-login", format: 1, url: this.#link.url.href } as const;
        const how = { client: registration, redirectUri, grantType };
        this.login = { ...file, resource, server, ...how, scopes, tokens };
      }
      if (outcome.kind !== "refused") return;
      const lacking = challengeParam(headers, "error") === "insufficient_scope";
      const more = union(scopes, lacking ? scopesIn(challengeParam(headers, "scope")) : []);
      if (more.length === scopes.length || stepUps === MAX_STEP_UPS) {
        throw new LoginFailure("access", refusalWords(status, headers), {
          party: "server",
          next: status === 403 ? "Log in as a user who has that access." : TELL_THE_OWNER,
          exchange: outcome.exchange,
        });
      }
      scopes = more;
      options.onNotice?.(
        `The server needs more scope, so we ask for ${brief(more.join(" "), 200)}.`,
      );
    }
  }

  async #registration({ server }: LoginTerms): Promise<ClientRegistration> {
    const { clientId, clientSecret: secret, clientKey: key, clientMetadata } = this.options;
    if (clientId) return { id: clientId, secret, key };
    const byDocument = server.client_id_metadata_document_supported === true;
    if (clientMetadata && (byDocument || !this.#callback)) return { id: clientMetadata, key };
    const registration = await register(this.#endpoints, server, this.#callback?.redirectUri ?? "");
    this.notes.push(`The client ${brief(registration.id)} was registered, and stays registered.`);
    return registration;
  }

  async #tryOut({ access }: Tokens): Promise<Approach> {
    const headers = withHeader(headersOf(this.target), "Authorization", `Bearer ${access}`);
    const outcome = await approach({ ...this.target, headers }, this.options);
    if (outcome.kind === "admitted") this.revision = outcome.revision;
    if (outcome.kind === "failed") {
      this.notes.push(`The token could not be tried out. ${outcome.problem.cause}`);
    }
    return outcome;
  }
}

function refusalWords(status: number | undefined, headers: Header[]): string {
  const [error = null, error_description = null, scope] = [
    "error",
    "error_description",
    "scope",
  ].map((name) => challengeParam(headers, name));
  const words = errorWords({ error, error_description });
  const needs = status === 403 && scope ? `, and asks for the scope ${brief(scope)}` : "";
  return `The server refused the token that was just issued for it with ${status}${words ? ` ${words}` : ""}${needs}.`;
}
