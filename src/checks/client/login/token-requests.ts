/** What a client sends to the token endpoint. */
import { createHash } from "node:crypto";
import { authorizationResponseIn, type LoginEvent } from "../../../capture/login-facts.ts";
import { Recent } from "../../../capture/recent.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule } from "../../../engine/rule.ts";
import { holdsPlaceholder, isBlankedOut } from "../../../placeholders.ts";
import { brief, stringAt } from "../../../wire/json.ts";
import { objectIn } from "../../../wire/oauth.ts";
import { clientLoginClauses } from "./clauses.ts";
import { registrationIn } from "./registration.ts";
import { atSteps, identityIn, ON_CLIENT_LOGINS, REMEMBERED } from "./steps.ts";

export const authenticates: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/authenticates",
  title: "A token request says and proves which client sends it",
  headline: "A token request does not say or prove which client sends it",
  clause: clientLoginClauses.authenticates,
  covers: [clientLoginClauses.oneMethod, clientLoginClauses.clientIdSent],
  fix: "Send the client_id, and the secret if you were issued one, by the token_endpoint_auth_method in the answer to your registration and by no other.",
  watch: atSteps(["token", "refresh"], (params, event, { capture }) => {
    const { step, outcome } = event;
    const { id, methods } = identityIn(event);
    const registration = registrationIn(event);
    const agreed = stringAt(registration?.document, "token_endpoint_auth_method");
    const after = registration && [registration];
    if (methods.length > 1) {
      const message = `The ${step} request authenticates in two ways: ${methods.join(" and ")}.`;
      return { message, clause: clientLoginClauses.oneMethod };
    }
    const [used] = methods;
    if (used) {
      if (used === "client_secret_post" && !id) {
        return { message: `The ${step} request has a client_secret, but no client_id.` };
      }
      const differs = outcome === "refused" && agreed?.match(/^client_secret_(basic|post)$/);
      if (!differs || agreed === used) return false;
      const message = `The client is registered for ${agreed}, but its ${step} request uses ${used}.`;
      return { message, after, atMost: "warn" };
    }
    // A file that lacks Authorization headers may hide Basic authentication.
    const hidden = capture.blind.includes("credentials") || capture.blind.includes("headers");
    if (hidden && (outcome !== "refused" || agreed !== "client_secret_post")) return undefined;
    if (registration?.document.client_secret && agreed !== "none") {
      const lacks = id ? "no client_secret" : "neither its client_id nor its client_secret";
      const message = `The client was issued a secret, but its ${step} request has ${lacks}.`;
      // A server that takes the request has made it a public client.
      return { message, after, atMost: outcome === "ok" ? "warn" : undefined };
    }
    if (id) return false;
    // Only the code grant has to name its client, and a certificate may be what proves another.
    if (!params.has("code")) return undefined;
    const message = "The token request has no client_id, and no other client authentication.";
    return { message, clause: clientLoginClauses.clientIdSent };
  }),
};

interface IssuedCode {
  authorization: NonNullable<LoginEvent["login"]["authorization"]>;
  redeemed?: LoginEvent;
}

function redemptionFlaw(form: URLSearchParams, code: IssuedCode): Breach | false {
  const { authorization, redeemed } = code;
  const { params: asked } = authorization;
  const after = [authorization, ...(redeemed ? [redeemed] : [])];
  if (redeemed) {
    const message = "The client sent a code that it had redeemed already.";
    return { message, after, clause: clientLoginClauses.codeSentOnce };
  }
  const [challenge, verifier] = [asked.get("code_challenge"), form.get("code_verifier")];
  const ofVerifier = { after, clause: clientLoginClauses.verifierSent };
  if (challenge && !verifier) {
    return { ...ofVerifier, message: "The token request has no code_verifier." };
  }
  const isShown = (value: string) => !holdsPlaceholder(value) && !isBlankedOut(value);
  if (challenge && verifier && isShown(challenge) && isShown(verifier)) {
    const hash = createHash("sha256").update(verifier).digest("base64url");
    if (asked.get("code_challenge_method") === "S256" && hash !== challenge) {
      const message = "The token request's code_verifier does not fit the code_challenge.";
      return { ...ofVerifier, message };
    }
  }
  const [first, second] = [asked, form].map((params) => params.get("redirect_uri"));
  if (!first || !second || first === second) return false;
  return {
    message: `The token request has the redirect_uri ${brief(second, 120)}, but the authorization request had ${brief(first, 120)}.`,
    after,
    clause: clientLoginClauses.sameRedirectUri,
  };
}

export const tokenRequest: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/token-request",
  title: "A token request fits its authorization request",
  headline: "A token request is malformed, or does not fit its authorization request",
  clause: clientLoginClauses.tokenRequest,
  covers: [
    clientLoginClauses.verifierSent,
    clientLoginClauses.sameRedirectUri,
    clientLoginClauses.codeSentOnce,
  ],
  fix: "Post a form with the code, once, and with the code_verifier and redirect_uri of the request that it answers.",
  watch(tally) {
    const codes = new Recent<string, IssuedCode>(REMEMBERED);
    const redemptions = atSteps(["token"], (params, event) => {
      const code = codes.get(params.get("code") ?? "");
      if (!code) return undefined;
      const flaw = redemptionFlaw(params, code);
      if (event.outcome === "ok") code.redeemed = event;
      return flaw;
    })(tally);
    return {
      login(event) {
        const { step, exchange, login } = event;
        const code = stringAt(authorizationResponseIn(event), "code");
        const { authorization } = login;
        if (code && authorization && !isBlankedOut(code)) {
          // A callback repeats the redirect, or may answer an earlier request than the latest.
          const { state = null } = event.answer ?? {};
          const own = !codes.get(code) && state === authorization.params.get("state");
          if (step === "authorization" || own) codes.set(code, { authorization });
        } else if (step === "token" && objectIn(exchange.request.body)?.grant_type) {
          tally.saw(event, { message: "The token request is JSON, and not a form." });
        } else redemptions.login?.(event);
      },
    };
  },
};

/** A refresh that begins sooner than this after another may have read the token before it changed. */
const CROSSING_MS = 1000;

export const refreshReplaced: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/refresh-replaced",
  title: "A replaced refresh token is not used again",
  headline: "A replaced refresh token is used again",
  observes: "OAuth refresh token rotation",
  clause: clientLoginClauses.refreshReplaced,
  fix: "Store the refresh token of each token response in place of the old one, and let only one refresh run at a time.",
  watch(tally) {
    const replaced = new Recent<string, LoginEvent>(REMEMBERED);
    const successors = new Recent<string, true>(REMEMBERED);
    return atSteps(["refresh"], (params, event) => {
      const sent = params.get("refresh_token") ?? "";
      const earlier = replaced.get(sent);
      const fresh = stringAt(event.answer, "refresh_token");
      if (fresh && fresh !== sent && !earlier) {
        replaced.set(sent, event);
        successors.set(fresh, true);
      }
      if (!earlier) return successors.get(sent) ? false : undefined;
      // The request that led to this refresh had the newer access token, so the client had the answer.
      const access = stringAt(earlier.answer, "access_token");
      const { headers } = event.login.challenge.request;
      const knew =
        access !== undefined && headers.some(([, value]) => value.endsWith(` ${access}`));
      const after = [earlier];
      return knew || event.at - earlier.endedAt >= CROSSING_MS
        ? {
            message: "The client sent a refresh token that an earlier refresh had replaced.",
            after,
          }
        : {
            message: "The client sent one refresh token twice at nearly the same time.",
            after,
            atMost: "advisory",
          };
    })(tally);
  },
};
