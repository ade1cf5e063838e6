/** Whether the authorization server guards its codes: where it sends them, and who redeems them. */
import type { Walk } from "../../client/oauth/endpoints.ts";
import { broken, EndAttempt, held, inconclusive } from "../../engine/outcome.ts";
import { answerWords } from "../../wire/oauth.ts";
import { loginClauses } from "./login-clauses.ts";
import { loginProbe } from "./login-probe.ts";
import { oauthClauses } from "./oauth-clauses.ts";
import type { OwnClient } from "./own-client.ts";

/** No name under `.invalid` exists, and a walk never follows a redirect to the client. */
const UNREGISTERED = "https://mcp-witness.invalid/callback";
const WRONG_VERIFIER = "mcp-witness-wrong-verifier-".padEnd(50, "0");

const lastOf = ({ steps }: Walk) => (steps.at(-1) ?? steps[0]).response;

function isRefusedAtOnce({ steps, returned }: Walk): boolean {
  const { status } = steps[0].response;
  return returned ? returned.searchParams.has("error") : status >= 400 && status < 429;
}

/** Sends an authorization request with one change, after the same one without it. */
async function walkWith(own: OwnClient, changes: Record<string, string | undefined>) {
  const { endpoints } = own.oauth;
  const control = await endpoints.walk((await own.request()).url);
  if (isRefusedAtOnce(control) || control.steps[0].response.status >= 400) {
    const why = "The authorization server also refuses a valid request from us.";
    throw new EndAttempt(inconclusive(why, { trial: control.steps }));
  }
  const walk = await endpoints.walk((await own.request(changes)).url);
  // A later page may refuse both requests, since we keep no cookies.
  const refusedLater = lastOf(walk).status === 400 && lastOf(control).status < 400;
  return { ...walk, refused: isRefusedAtOnce(walk) || refusedLater };
}

const undecided = (what: string, walk: Walk) =>
  inconclusive(
    `${what} got ${walk.steps[0].response.status}. The authorization server may refuse it only after the user has logged in.`,
    { trial: walk.steps },
  );

export const redirectValidated = loginProbe({
  id: "auth/redirect-validated",
  title: "An unregistered redirect URI is refused",
  headline: "The browser is sent to an unregistered redirect URI",
  clause: [loginClauses.redirectsValidated, oauthClauses.unregisteredRedirect],
  fix: "Compare redirect_uri with those that the client registered. If none matches, show an error and do not redirect.",
  async run(own) {
    const what = "A request with an unregistered redirect URI";
    const walk = await walkWith(own, { redirect_uri: UNREGISTERED });
    if (walk.returned) {
      const cargo = walk.returned.searchParams.has("code") ? "a code" : "an error";
      return broken(
        `The authorization server sent ${cargo} to a redirect URI that is not registered.`,
        {
          trial: walk.steps,
          marks: [UNREGISTERED],
          clause: oauthClauses.unregisteredRedirect,
        },
      );
    }
    return walk.refused ? held(`${what} got ${answerWords(lastOf(walk))}.`) : undecided(what, walk);
  },
});

export const loopbackPort = loginProbe({
  id: "auth/loopback-port",
  title: "A loopback redirect URI may have any port",
  headline: "A loopback redirect URI is refused on another port",
  clause: oauthClauses.anyLoopbackPort,
  // The duty is to native apps, and a server need not take a client's word that it is one.
  atMost: "warn",
  fix: "Ignore the port when you compare a redirect URI on 127.0.0.1. A desktop client gets another at each start.",
  async run(own) {
    const what = "A request with the registered redirect URI on another port";
    const other = new URL(own.redirectUri);
    other.port = String(Number(other.port) ^ 1);
    const walk = await walkWith(own, { redirect_uri: other.href });
    if (walk.refused) {
      const message = `The authorization server refused the registered redirect URI on another port, with ${answerWords(lastOf(walk))}.`;
      return broken(message, { trial: walk.steps });
    }
    return walk.returned ? held(`${what} was answered there.`) : undecided(what, walk);
  },
});

export const pkceEnforced = loginProbe({
  id: "auth/pkce-enforced",
  title: "PKCE is enforced",
  headline: "PKCE is not enforced",
  clause: oauthClauses.pkceEnforced,
  covers: [oauthClauses.challengeRequired],
  fix: "Require a code_challenge, keep it with the code, and issue a token only for the verifier whose hash it is.",
  async run(own) {
    const control = await own.redeem(await own.code());
    const works = `the right code_verifier → ${control.exchange.response.status}`;
    const verifiers = { "a wrong": WRONG_VERIFIER, no: undefined };
    for (const [which, code_verifier] of Object.entries(verifiers)) {
      // A refusal may end a code, so each trial has a new one.
      const { exchange, issued } = await own.post({ ...(await own.code()), code_verifier });
      if (!issued) continue;
      return broken(
        `The authorization server issued a token for a code with ${which} code_verifier.`,
        {
          trial: [exchange],
          contrast: { works, fails: `${which} code_verifier → ${exchange.response.status}` },
        },
      );
    }
    const passed = "A code is refused with a wrong verifier and with none, and works with its own.";
    if (!own.isPublic) return held(passed);
    const walk = await walkWith(own, {
      code_challenge: undefined,
      code_challenge_method: undefined,
    });
    if (walk.refused) return held(passed);
    if (!walk.returned?.searchParams.has("code"))
      return undecided(`${passed} A request without a code_challenge`, walk);
    return broken(
      "The authorization server gave a public client a code without a code_challenge.",
      {
        trial: walk.steps,
        clause: oauthClauses.challengeRequired,
      },
    );
  },
});

export const codeOnce = loginProbe({
  id: "auth/code-once",
  title: "A code works only once",
  headline: "A code works twice",
  clause: oauthClauses.codeOnce,
  fix: "Mark a code as used when you redeem it, and answer invalid_grant if it comes again.",
  async run(own) {
    const form = await own.code();
    const first = await own.redeem(form);
    const { exchange, issued } = await own.post(form);
    if (!issued) return held(`The second use of a code got ${answerWords(exchange.response)}.`);
    return broken("The authorization server issued a token twice for the same code.", {
      trial: [first.exchange, exchange],
    });
  },
});
