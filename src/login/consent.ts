/** The authorization code flow: the user's trip through the browser, and the token request. */
import type { OAuthClient, Tokens } from "../client/oauth/client.ts";
import { LoginFailure, TELL_THE_OWNER } from "../client/oauth/failure.ts";
import type { BrowserTrip, Callback } from "../server/callback.ts";
import { answerWords } from "../wire/oauth.ts";

/** Other refusals may only mean that we are no browser. */
const REFUSALS = [400, 404, 500];

export async function tokensByConsent(
  client: OAuthClient,
  callback: Callback,
  scopes: string[],
  trip: BrowserTrip,
): Promise<Tokens> {
  const authorization = await client.authorization(callback.redirectUri, scopes);
  let looked: Promise<void> | undefined;
  const onIdle = () => (looked ??= lookForRefusal(client, callback, scopes));
  const outcome = await callback.fetch(authorization, { ...trip, onIdle });
  if ("response" in outcome)
    return client.tokens(client.codeGrant(authorization, outcome.response));
  throw new LoginFailure("authorization", `The login was not completed: ${outcome.missing}.`, {
    next: "Try again, and look at what the browser shows. On a machine without a browser, use --no-browser.",
  });
}

/**
 * An error page is shown to the browser and never reaches us. So when nothing comes back, we send
 * a request like the browser's ourselves, and see what it gets.
 */
async function lookForRefusal(client: OAuthClient, callback: Callback, scopes: string[]) {
  const authorization = await client.authorization(callback.redirectUri, scopes);
  const walk = await client.endpoints.walk(authorization.url).catch(() => undefined);
  if (walk?.returned) client.codeGrant(authorization, walk.returned);
  const exchange = walk?.steps[0];
  if (!exchange || !REFUSALS.includes(exchange.response.status)) return;
  const why = `The authorization server refused the authorization request with ${answerWords(exchange.response)}.`;
  throw client.registration.dynamic || exchange.response.status !== 400
    ? new LoginFailure("authorization", why, { party: "server", next: TELL_THE_OWNER, exchange })
    : new LoginFailure("authorization", why, {
        party: "client",
        next: `Check the client's id, and that it has the redirect URI ${callback.redirectUri}. --redirect-uri sets another.`,
        exchange,
      });
}
