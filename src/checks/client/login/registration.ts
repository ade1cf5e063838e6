/** Whether a client keeps to what it registered, and to where it registered. */
import { stringsAt, type LoginEvent } from "../../../capture/login-facts.ts";
import { Recent } from "../../../capture/recent.ts";
import type { Rule } from "../../../engine/rule.ts";
import { mayRedirectTo } from "../../../server/oauth/clients.ts";
import { arrayAt, at, brief, stringAt } from "../../../wire/json.ts";
import { objectIn } from "../../../wire/oauth.ts";
import { loginClauses } from "../../auth/login-clauses.ts";
import { clientLoginClauses } from "./clauses.ts";
import { atSteps, identityIn, ON_CLIENT_LOGINS, REMEMBERED } from "./steps.ts";

/** The registration of the client that makes this request, if the traffic holds it. */
export function registrationIn(event: LoginEvent) {
  const { registration, authorization } = event.login;
  const id = identityIn(event).id ?? authorization?.params.get("client_id");
  return id && id === registration?.document.client_id ? registration : undefined;
}

export const applicationType: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/application-type",
  title: "A registration gives an application_type",
  headline: "A registration gives no fitting application_type",
  clause: loginClauses.applicationType,
  fix: 'Register with application_type "native" or "web".',
  watch: atSteps(["registration"], (_, { exchange }) => {
    const asked = objectIn(exchange.request.body);
    if (arrayAt(asked, "redirect_uris").length === 0) return undefined;
    return (
      asked?.application_type === undefined && {
        message: "The registration has no application_type.",
      }
    );
  }),
};

export const redirectRegistered: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/redirect-registered",
  title: "A login uses a redirect URI that the client registered",
  headline: "A login uses a redirect URI that the client did not register",
  clause: loginClauses.registered,
  fix: "Register each redirect URI exactly as you will send it. Only the port of a loopback address may differ.",
  watch: atSteps(["authorization"], (params, event) => {
    const [registration, used] = [registrationIn(event), params.get("redirect_uri")];
    const redirectUris = stringsAt(registration, "redirect_uris");
    if (!registration || !used || redirectUris.length === 0) return undefined;
    // The answer's list may differ, and then it is the server that changed it.
    const asked = arrayAt(objectIn(registration.exchange.request.body), "redirect_uris");
    if (asked.includes(used) || mayRedirectTo({ id: "", redirectUris }, used)) return false;
    return {
      message: `The client registered ${brief(redirectUris.join(" "), 120)}, but logs in with the redirect URI ${brief(used, 120)}.`,
      after: [registration],
    };
  }),
};

export const refreshGrantListed: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/refresh-grant-listed",
  title: "A client that refreshes has registered for that",
  headline: "A client refreshes, and has not registered for that",
  clause: clientLoginClauses.refreshGrantListed,
  fix: 'Register with grant_types ["authorization_code", "refresh_token"].',
  watch: atSteps(["refresh"], (_, event) => {
    const registration = registrationIn(event);
    const asked = objectIn(registration?.exchange.request.body);
    if (!registration || !asked) return undefined;
    return (
      !arrayAt(asked, "grant_types").includes("refresh_token") && {
        message: "The client refreshes, but its registration has no refresh_token in grant_types.",
        after: [registration],
      }
    );
  }),
};

export const usesClientDocument: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/uses-client-document",
  title: "The client goes by its metadata document where it can",
  headline: "The client registers where a metadata document would do",
  clause: clientLoginClauses.documentSupported,
  // A client may support documents, and not have been given the URL of one.
  atMost: "advisory",
  fix: "Publish a client metadata document, and send its URL as the client_id where client_id_metadata_document_supported is true. Some servers register no clients.",
  watch: atSteps(["authorization"], (params, event) => {
    if (at(event.login.server?.document, "client_id_metadata_document_supported") !== true) {
      return undefined;
    }
    const registration = registrationIn(event);
    if (!registration) return params.get("client_id")?.startsWith("https://") ? false : undefined;
    return {
      message: "The authorization server takes metadata documents, but the client registered.",
      after: [registration],
    };
  }),
};

export const credentialsPerIssuer: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/credentials-per-issuer",
  title: "Credentials go only to the authorization server that issued them",
  headline: "Credentials of one authorization server go to another",
  clause: [loginClauses.credentialsPerServer, loginClauses.registered],
  fix: "Store the client id, its secret and the tokens under the issuer. When the resource's metadata names another issuer, register there anew.",
  watch(tally) {
    /** The issuers of each client id and refresh token. */
    const issuers = new Recent<string, Set<string>>(REMEMBERED);
    const issuerIn = ({ login }: LoginEvent) => stringAt(login.server?.document, "issuer");
    const seen = new Set<string>();
    const uses = atSteps(["authorization", "token", "refresh"], (params, event) => {
      const issuer = issuerIn(event);
      if (!issuer || seen.size < 2) return undefined;
      for (const name of ["refresh_token", "client_id"]) {
        const [from, ...more] = issuers.get(`${name} ${params.get(name)}`) ?? [];
        if (!from || [from, ...more].includes(issuer)) continue;
        const spelledOut =
          event.revision && loginClauses.credentialsPerServer.sources[event.revision];
        return {
          message: `The client sent ${brief(issuer, 120)} a ${name} that ${brief(from, 120)} had issued.`,
          // Two issuers may share their clients.
          atMost: spelledOut && event.outcome === "refused" ? undefined : "warn",
        };
      }
      return false;
    })(tally);
    return {
      login(event) {
        const issuer = issuerIn(event);
        if (issuer && seen.size < 2) seen.add(issuer);
        uses.login?.(event);
        const name = event.step === "registration" ? "client_id" : "refresh_token";
        const issued = event.outcome === "ok" && stringAt(event.answer, name);
        if (issuer && issued) issuers.obtain(`${name} ${issued}`, () => new Set()).add(issuer);
      },
    };
  },
};
