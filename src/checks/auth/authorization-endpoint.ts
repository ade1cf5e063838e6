/** What the browser brings back to the client, in any traffic that holds a login. */
import type { EventOf } from "../../capture/events.ts";
import { authorizationResponseIn } from "../../capture/login-facts.ts";
import { sentFrom } from "../../engine/interests.ts";
import type { Breach } from "../../engine/check.ts";
import type { Rule } from "../../engine/rule.ts";
import { holdsPlaceholder } from "../../placeholders.ts";
import { LATEST } from "../../spec/revisions.ts";
import { brief, stringAt } from "../../wire/json.ts";
import { loginClauses } from "./login-clauses.ts";
import { oauthClauses } from "./oauth-clauses.ts";
import { ON_LOGINS, stepRule } from "./step-rule.ts";

const SUBJECT = "The authorization server's response to the browser";
const ADVERTISED = "authorization_response_iss_parameter_supported";

export const authorizationResponse = stepRule({
  id: "auth/authorization-response",
  title: "The browser comes back with a code and the state",
  headline: "The browser comes back without the code or the state",
  clause: oauthClauses.authorizationResponse,
  fix: "Redirect with a code or an error, and with the state exactly as the client sent it.",
  steps: ["authorization", "callback"],
  test(event) {
    const { step, outcome, login } = event;
    const response = authorizationResponseIn(event);
    if (!response) return undefined;
    const after = login.authorization ? [login.authorization] : [];
    if (outcome === "malformed") {
      return { message: `${SUBJECT} has neither a code nor an error.`, after };
    }
    const sent = (step === "callback" ? login.authorization?.params : event.params)?.get("state");
    if (!sent || response.state === sent) return false;
    if (response.state === undefined) {
      const cargo = outcome === "ok" ? "a code" : `the error ${brief(response.error)}`;
      return { message: `${SUBJECT} has ${cargo}, but not the client's state.`, after };
    }
    // A callback with another state may belong to an earlier login.
    if (step === "callback" || holdsPlaceholder([sent, response.state])) return undefined;
    return { message: `${SUBJECT} has the state ${brief(response.state)}, not ${brief(sent)}.` };
  },
});

/** `modernOnly` marks what only 2026-07-28 asks for. */
function issFlaw(event: EventOf<"login">): (Breach & { modernOnly?: boolean }) | false | undefined {
  const { server, authorization } = event.login;
  const response = authorizationResponseIn(event);
  const issuer = stringAt(server?.document, "issuer");
  if (!response || !server || issuer === undefined) return undefined;
  const { iss } = response;
  const promised = server.document[ADVERTISED] === true;
  const after = [server, ...(authorization ? [authorization] : [])];
  if (iss !== undefined && iss !== issuer) {
    const message = `${SUBJECT} has the iss ${brief(iss, 120)}, but its issuer is ${brief(issuer, 120)}.`;
    return { message, after };
  }
  if (iss !== undefined) {
    const message = `${SUBJECT} has an iss, but its metadata does not set ${ADVERTISED}.`;
    return !promised && { message, after, clause: loginClauses.issAdvertised, modernOnly: true };
  }
  const lacking = { after, clause: loginClauses.issSent, atMost: "warn" } as const;
  return promised
    ? { ...lacking, message: `${SUBJECT} lacks the iss that its metadata promises.` }
    : { ...lacking, message: `${SUBJECT} has no iss.`, modernOnly: true };
}

export const iss: Rule = {
  ...ON_LOGINS,
  id: "auth/iss",
  title: "An authorization response names its issuer",
  headline: "The iss of an authorization response is wrong, missing or unannounced",
  clause: oauthClauses.issIsIssuer,
  covers: [loginClauses.issAdvertised, loginClauses.issSent],
  fix: `Put the metadata's issuer in iss, letter for letter, and set ${ADVERTISED} to true.`,
  watch(tally) {
    // A login comes before the server shows its revision, so some breaches wait until the end.
    let waiting: [EventOf<"login">, Breach] | undefined;
    let modern = false;
    return {
      inAnyRevision: {
        only: sentFrom("server", "result"),
        message({ session }) {
          modern ||= session.era === "modern";
        },
      },
      login(event) {
        const flaw = issFlaw(event);
        if (flaw && flaw.modernOnly) waiting ??= [event, flaw];
        else if (flaw !== undefined) tally.saw(event, flaw);
      },
      finish() {
        if (!waiting || !modern) return;
        tally.saw({ ...waiting[0], revision: LATEST.modern, assumed: false }, waiting[1]);
      },
    };
  },
};
