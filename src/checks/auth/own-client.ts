/** The OAuth client that the login probes use. Its grants are its own, so the user's stay valid. */
import { browserCommand, type Browser } from "../../client/oauth/browser.ts";
import { OAuthClient, type Authorization, type Tokens } from "../../client/oauth/client.ts";
import { Endpoints, type Answered } from "../../client/oauth/endpoints.ts";
import { LoginFailure } from "../../client/oauth/failure.ts";
import { register } from "../../client/oauth/registration.ts";
import { isSameIssuer, termsOf, type LoginTerms } from "../../client/oauth/terms.ts";
import type { ExperimentContext } from "../../engine/experiment.ts";
import { EndAttempt, inconclusive, skipped, type Outcome } from "../../engine/outcome.ts";
import { WitnessError } from "../../errors.ts";
import { Callback } from "../../server/callback.ts";
import { brief } from "../../wire/json.ts";
import { answerWords, objectIn } from "../../wire/oauth.ts";
import type { Discovery } from "./discovery.ts";

type Form = Record<string, string | undefined>;

export class OwnClient {
  /** What the current probe has been given, to be revoked after it. */
  readonly #issued: Tokens[] = [];
  /** Why the browser did not come back. We do not make the user wait for it again. */
  #abandoned?: string;

  private constructor(
    readonly oauth: OAuthClient,
    readonly terms: LoginTerms,
    readonly redirectUri: string,
    private readonly context: ExperimentContext,
    /** It is the client of the stored login, since no other could be registered. */
    private readonly borrowed: boolean,
  ) {}

  static async open(discovery: Discovery, context: ExperimentContext): Promise<OwnClient> {
    const { link } = context;
    if (!link) throw new Error("Discovery has found a server that has no link");
    const stored = link.credentials.login?.client;
    const terms = termsOf(discovery, discovery.gate.headers, stored?.issuer);
    const endpoints = new Endpoints(link);
    const borrowed = terms.server.registration_endpoint === undefined;
    if (borrowed && !(stored && isSameIssuer(stored.issuer, terms.server.issuer))) {
      const why = "The authorization server registers no clients, and no stored login has one.";
      throw new EndAttempt(skipped(why, "log in first, with --client-id or --client-metadata"));
    }
    const callback = await Callback.open(borrowed ? stored?.redirectUri : undefined);
    const { redirectUri } = callback;
    await callback.close();
    const registration =
      (borrowed && stored?.registration) || (await register(endpoints, terms.server, redirectUri));
    context.note(
      borrowed
        ? "The login probes used the client of your login. Their grants were not revoked, since that may end yours too."
        : `The login probes registered the client ${brief(registration.id)} at ${brief(terms.server.issuer, 120)}, and it stays registered.`,
    );
    const oauth = new OAuthClient(endpoints, terms, registration);
    return new OwnClient(oauth, terms, redirectUri, context, borrowed);
  }

  get isPublic(): boolean {
    const { secret, key, method } = this.oauth.registration;
    return key === undefined && (!secret || method === "none");
  }

  /** A new authorization request. A parameter that `changes` sets to undefined is left out. */
  async request(changes: Form = {}, scopes = this.terms.scopes): Promise<Authorization> {
    const request = await this.oauth.authorization(this.redirectUri, scopes);
    for (const [name, value] of Object.entries(changes)) {
      if (value === undefined) request.url.searchParams.delete(name);
      else request.url.searchParams.set(name, value);
    }
    return request;
  }

  /** Gets a new code, through the browser if that takes a user. Returns the form that redeems it. */
  async code(changes?: Form, scopes?: string[]): Promise<Form> {
    const request = await this.request(changes, scopes);
    const { steps, returned } = await this.oauth.endpoints.walk(request.url);
    const [first] = steps;
    if (!returned && first.response.status === 400) {
      const why = `The authorization request got ${answerWords(first.response)}.`;
      throw new EndAttempt(inconclusive(why, { trial: steps }));
    }
    return this.oauth.codeGrant(request, returned ?? (await this.#byBrowser(request)));
  }

  /** Sends a token request that may be refused. `issued` says whether it got a token. */
  async post(form: Form): Promise<{ exchange: Answered; issued: boolean }> {
    const exchange = await this.oauth.post(form);
    const { status, body } = exchange.response;
    if (status === 429 || status > 500) {
      throw new EndAttempt(inconclusive(`A token request got ${status}.`, { trial: [exchange] }));
    }
    const issued = status < 300 && Boolean(objectIn(body)?.access_token);
    if (issued) await this.#keep(exchange).catch(() => {});
    return { exchange, issued };
  }

  /** Sends a token request that has to work. With `resource`, it names that and not the server. */
  async redeem(form: Form, resource?: string): Promise<{ exchange: Answered; tokens: Tokens }> {
    const { endpoints, terms, registration } = this.oauth;
    const client = resource
      ? new OAuthClient(endpoints, { ...terms, resource }, registration)
      : this.oauth;
    const exchange = await client.post(form);
    return { exchange, tokens: await this.#keep(exchange) };
  }

  /** Ends the grants that a probe has made, where the authorization server lets us. */
  async revokeAll(): Promise<void> {
    for (const tokens of this.#issued.splice(0).reverse()) {
      if (this.borrowed || (await this.oauth.revoke(tokens).catch(() => false))) continue;
      this.context.note(
        "Grants of the login probes could not be revoked, and last until they expire.",
      );
    }
  }

  async #keep(exchange: Answered): Promise<Tokens> {
    const tokens = await this.oauth.tokensIn(exchange);
    this.#issued.push(tokens);
    return tokens;
  }

  async #byBrowser(request: Authorization): Promise<URL> {
    const { browser: chosen, signal } = this.context.options;
    if (chosen === undefined) {
      throw new EndAttempt(skipped("The authorization server wants a user.", "--browser"));
    }
    if (this.#abandoned === undefined) {
      const browser: Browser = typeof chosen === "string" ? browserCommand(chosen) : chosen;
      const callback = await Callback.open(this.redirectUri);
      const { tape } = this.oauth.endpoints.link;
      const outcome = await callback
        .fetch(request, { browser, tape, signal })
        .finally(() => callback.close());
      if ("response" in outcome) return outcome.response;
      this.#abandoned = outcome.missing;
    }
    throw new EndAttempt(inconclusive(`A login was not completed: ${this.#abandoned}.`));
  }
}

/** A login that fails where it should have worked leaves a probe without its control. */
export function outcomeOfFailure(error: unknown): Outcome {
  if (error instanceof EndAttempt) return error.outcome;
  if (error instanceof WitnessError) return inconclusive(error.message);
  if (!(error instanceof LoginFailure)) throw error;
  const { exchange } = error.details;
  return inconclusive(`It needs a login that works. ${error.message}`, {
    trial: exchange && [exchange],
  });
}
