/** The registration endpoint's answers, in any traffic that holds a login. */
import type { EventOf } from "../../capture/events.ts";
import type { Breach } from "../../engine/check.ts";
import { arrayAt } from "../../wire/json.ts";
import { objectIn } from "../../wire/oauth.ts";
import { oauthClauses } from "./oauth-clauses.ts";
import { errorFlaw, stepRule } from "./step-rule.ts";

const SUBJECT = "The authorization server's answer to a registration";

/** What is wrong with an answer that has a `client_id`, and so lets a client go on. */
function lesserFlaw({ answer = {}, exchange }: EventOf<"login">): Breach | false {
  const status = exchange.response?.status;
  const lacks = (member: string) => ({
    message: `${SUBJECT} has no ${member}.`,
    path: `.${member}`,
  });
  if (status !== 201) return { message: `${SUBJECT} has status ${status}, not 201.` };
  if (answer.client_secret && answer.client_secret_expires_at === undefined) {
    return lacks("client_secret_expires_at");
  }
  const asked = arrayAt(objectIn(exchange.request.body), "redirect_uris");
  return asked.length > 0 && answer.redirect_uris === undefined && lacks("redirect_uris");
}

export const registrationResponse = stepRule({
  id: "auth/registration-response",
  title: "A registration gets a well-formed answer",
  headline: "The answer to a registration is malformed",
  clause: oauthClauses.registrationResponse,
  covers: [oauthClauses.registrationError],
  fix: "Answer 201 with the client_id and all that was registered, and with client_secret_expires_at if there is a secret. Refuse with 400 and a JSON error.",
  steps: ["registration"],
  test(event) {
    const { outcome, error = "", exchange } = event;
    if (exchange.request.method !== "POST" || outcome === "pending") return undefined;
    if (outcome === "malformed") return { message: `${error.replace("The answer", SUBJECT)}.` };
    if (outcome === "ok") {
      const flaw = lesserFlaw(event);
      return flaw && { ...flaw, atMost: "warn" };
    }
    // A server may keep registration for those who have an initial access token.
    if (exchange.response?.status === 401 || exchange.response?.status === 403) return undefined;
    const flaw = errorFlaw(event, "a registration");
    return flaw && { ...flaw, clause: oauthClauses.registrationError };
  },
});
