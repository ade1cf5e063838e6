/** Whether refresh tokens work, and stop working once they are replaced. */
import { gist } from "../../client/gist.ts";
import { broken, EndAttempt, held, skipped, working } from "../../engine/outcome.ts";
import { answerWords } from "../../wire/oauth.ts";
import { knockWith } from "./discovery.ts";
import { loginProbe } from "./login-probe.ts";
import { oauthClauses } from "./oauth-clauses.ts";
import type { OwnClient } from "./own-client.ts";

async function refreshable(own: OwnClient) {
  const { exchange, tokens } = await own.redeem(await own.code());
  if (!tokens.refresh) {
    throw new EndAttempt(skipped("The authorization server issues no refresh token."));
  }
  return { exchange, tokens, form: { grant_type: "refresh_token", refresh_token: tokens.refresh } };
}

export const refresh = loginProbe({
  id: "auth/refresh",
  title: "A refresh yields a token that works",
  headline: "A refresh yields no token that works",
  clause: oauthClauses.refreshAnswered,
  covers: [oauthClauses.headerAccepted],
  fix: "Answer a valid refresh with a token for the same resource and scope, or issue no refresh token.",
  async run(own, context) {
    const first = await refreshable(own);
    await working(knockWith(context, first.tokens.access));
    const { exchange, issued } = await own.post(first.form);
    const trial = [first.exchange, exchange];
    if (!issued) {
      const message = `The authorization server refused the refresh token that it had just issued, with ${answerWords(exchange.response)}.`;
      return broken(message, { trial });
    }
    const answer = await knockWith(context, (await own.oauth.tokensIn(exchange)).access);
    if (answer.status !== 401 && answer.status !== 403) {
      await working(answer);
      return held("The server takes the token from a refresh.");
    }
    return broken(
      `The first token of a grant works, but the one from its refresh got ${gist(answer)}.`,
      {
        trial: [...trial, answer.exchange],
      },
    );
  },
});

export const refreshOnce = loginProbe({
  id: "auth/refresh-once",
  title: "A refresh token that was replaced is refused",
  headline: "A replaced refresh token still works",
  clause: oauthClauses.refreshReplayDetected,
  // Many servers allow a repeat for some seconds, in case their answer was lost.
  atMost: "warn",
  fix: "End a refresh token once it is replaced, and revoke the grant if it comes again.",
  async run(own) {
    if (!own.isPublic) return skipped("Our client has a secret or a key, so it is not required.");
    const { form } = await refreshable(own);
    const second = await own.redeem(form);
    const { refresh: next } = second.tokens;
    if (!next || next === form.refresh_token) return skipped("The refresh token is not replaced.");
    // Using the new token shows that its answer was not lost.
    const third = await own.redeem({ ...form, refresh_token: next });
    const { exchange, issued } = await own.post(form);
    if (!issued) return held(`A replaced refresh token got ${answerWords(exchange.response)}.`);
    return broken(
      "The authorization server took a refresh token again, after its successor had been used.",
      {
        trial: [second.exchange, third.exchange, exchange],
      },
    );
  },
});
