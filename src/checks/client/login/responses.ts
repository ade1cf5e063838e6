/** A client must not redeem the code of an authorization response that it should have dropped. */
import { authorizationResponseIn, type LoginEvent } from "../../../capture/login-facts.ts";
import { Recent } from "../../../capture/recent.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule } from "../../../engine/rule.ts";
import { holdsPlaceholder } from "../../../placeholders.ts";
import { brief, stringAt, type JsonObject } from "../../../wire/json.ts";
import { loginClauses } from "../../auth/login-clauses.ts";
import { clientLoginClauses } from "./clauses.ts";
import { atSteps, ON_CLIENT_LOGINS, REMEMBERED } from "./steps.ts";

/** `flawIn` says why the response was to be dropped. A sound one puts no client to the test. */
function redeemedDespite(
  flawIn: (response: JsonObject, event: LoginEvent) => Breach | false,
): Rule["watch"] {
  return (tally) => {
    const flawed = new Recent<string, Breach>(REMEMBERED);
    const redeemed = atSteps(["token"], (params) => flawed.get(params.get("code") ?? ""))(tally);
    return {
      login(event) {
        const response = authorizationResponseIn(event);
        const code = stringAt(response, "code");
        if (!response || !code) return redeemed.login?.(event);
        const flaw = flawIn(response, event);
        if (!flaw) return flawed.delete(code);
        const message = `The client redeemed a code although ${flaw.message}.`;
        flawed.set(code, { ...flaw, message, after: [event] });
      },
    };
  };
}

export const checksIss: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/checks-iss",
  title: "A response from the wrong issuer is dropped",
  headline: "A response from the wrong issuer is used",
  clause: [loginClauses.issuerChecked, clientLoginClauses.mixUpPrevented],
  fix: "Before you redeem a code, compare the response's iss with the metadata's issuer, letter for letter. If the metadata announces iss, drop a response without one.",
  watch: redeemedDespite(({ iss }, { login: { server }, revision }) => {
    const issuer = stringAt(server?.document, "issuer");
    const promised = server?.document.authorization_response_iss_parameter_supported === true;
    if (issuer === undefined || iss === issuer || (iss === undefined && !promised)) return false;
    return {
      message:
        iss === undefined
          ? "the response lacks the iss that the metadata announces"
          : `the response has the iss ${brief(iss, 120)}, and the issuer is ${brief(issuer, 120)}`,
      // Before 2026-07-28, a redirect URI for each issuer is a defence too.
      atMost: revision && loginClauses.issuerChecked.sources[revision] ? undefined : "warn",
    };
  }),
};

export const checksState: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/checks-state",
  title: "A response with the wrong state is dropped",
  headline: "A response with the wrong state is used",
  clause: loginClauses.state,
  fix: "Compare the response's state with the one that you sent, and redeem the code only if they are equal.",
  watch: redeemedDespite(({ state }, { step, params }) => {
    // A callback with another state may belong to an earlier login.
    const sent = step === "authorization" && params?.get("state");
    if (!sent || state === sent || holdsPlaceholder([sent, state])) return false;
    const has = state === undefined ? "no state" : `the state ${brief(state)}`;
    return { message: `the response has ${has}, and it had sent ${brief(sent)}` };
  }),
};
