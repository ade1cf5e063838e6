/** The token endpoint's answers, in any traffic that holds a login. */
import type { EventOf } from "../../capture/events.ts";
import type { Breach } from "../../engine/check.ts";
import { MEDIA } from "../../spec/names.ts";
import { isBlankedOut } from "../../placeholders.ts";
import { header, mediaType } from "../../wire/headers.ts";
import { brief, stringAt } from "../../wire/json.ts";
import { loginClauses } from "./login-clauses.ts";
import { oauthClauses } from "./oauth-clauses.ts";
import { errorFlaw, stepRule } from "./step-rule.ts";

const steps = ["token", "refresh"] as const;

/** Anything else that reaches the endpoint, such as a GET, is owed no OAuth answer. */
const isTokenRequest = ({ exchange, params }: EventOf<"login">) =>
  exchange.request.method === "POST" && params?.has("grant_type") !== false;

function tokenFlaw({ outcome, answer, error = "", exchange }: EventOf<"login">): Breach | false {
  const { status, headers = [] } = exchange.response ?? {};
  const subject = "The authorization server's token response";
  if (outcome === "malformed") return { message: `${error.replace("The answer", subject)}.` };
  if (!stringAt(answer, "token_type")) {
    return { message: `${subject} has no token_type.`, path: ".token_type" };
  }
  // These three stand in sentences that have no keyword.
  const atMost = "warn";
  if (status !== 200) return { message: `${subject} has status ${status}, not 200.`, atMost };
  const type = mediaType(headers);
  if (type !== undefined && type !== MEDIA.json) {
    return { message: `${subject} has the media type ${brief(type)}.`, atMost };
  }
  const lifetime = answer?.expires_in;
  return (
    lifetime !== undefined &&
    typeof lifetime !== "number" && {
      message: `${subject} has ${brief(lifetime)} as its expires_in, which is no number.`,
      path: ".expires_in",
      atMost,
    }
  );
}

export const tokenResponse = stepRule({
  id: "auth/token-response",
  title: "A token response is well formed",
  headline: "A token response is malformed",
  clause: oauthClauses.tokenResponse,
  fix: "Answer 200 with a JSON object that has access_token, the token_type Bearer, and expires_in as a number.",
  steps,
  test: (event) =>
    isTokenRequest(event) && (event.outcome === "ok" || event.outcome === "malformed")
      ? tokenFlaw(event)
      : undefined,
});

export const tokenNotCached = stepRule({
  id: "auth/token-not-cached",
  title: "A token response forbids caching",
  headline: "A token response does not forbid caching",
  clause: oauthClauses.tokenNotCached,
  // HTTP already keeps the answer to a POST out of caches, unless it asks to be kept.
  atMost: "warn",
  fix: "Send Cache-Control: no-store with each token response.",
  steps,
  test({ outcome, exchange }, { capture }) {
    if (outcome !== "ok" || capture.blind.includes("headers")) return undefined;
    const forbids = exchange.response?.headers.some(
      ([name, value]) => /^cache-control$/i.test(name) && /no-store/i.test(value),
    );
    const message = "The authorization server sent a token without Cache-Control: no-store.";
    return !forbids && { message };
  },
});

export const tokenError = stepRule({
  id: "auth/token-error",
  title: "A refused token request gets an OAuth error",
  headline: "A refused token request gets no proper OAuth error",
  clause: oauthClauses.tokenError,
  fix: 'Answer 400 with JSON such as {"error": "invalid_grant"}. By that code a client knows to log in again.',
  steps,
  test: (event) =>
    isTokenRequest(event) && event.outcome === "refused"
      ? errorFlaw(event, `a ${event.step} request`)
      : undefined,
});

export const refreshRotated = stepRule({
  id: "auth/refresh-rotated",
  title: "A public client's refresh token is replaced",
  headline: "A public client's refresh token is not replaced",
  clause: [loginClauses.refreshRotated, oauthClauses.refreshReplayDetected],
  fix: "Return a new refresh token with each refresh by a client that has no secret or key.",
  steps: ["refresh"],
  test({ outcome, params, answer, exchange, login }, { capture }) {
    if (outcome !== "ok" || !params) return undefined;
    const proves =
      ["client_secret", "client_assertion"].some((name) => params.has(name)) ||
      ["authorization", "dpop"].some((name) => header(exchange.request.headers, name));
    const hidden = capture.blind.includes("credentials") || capture.blind.includes("headers");
    const registered = stringAt(login.registration?.document, "token_endpoint_auth_method");
    const byCertificate = registered?.endsWith("tls_client_auth");
    if (proves || byCertificate || (hidden && registered !== "none")) return undefined;
    const [sent, fresh] = [params.get("refresh_token") ?? "", stringAt(answer, "refresh_token")];
    if (fresh && [sent, fresh].some(isBlankedOut)) return undefined;
    if (fresh && fresh !== sent) return false;
    const how = fresh ? "the same refresh token" : "no new refresh token";
    return {
      message: `The authorization server answered a public client's refresh with ${how}.`,
      path: ".refresh_token",
    };
  },
});
