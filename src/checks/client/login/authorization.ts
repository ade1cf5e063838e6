/** The client's side of a login, where a capture holds one. */
import type { EventOf, Login } from "../../../capture/events.ts";
import type { Breach } from "../../../engine/check.ts";
import type { Rule, Tally } from "../../../engine/rule.ts";
import { has } from "../../../spec/revisions.ts";
import { challengeParam } from "../../../wire/challenge.ts";
import { header } from "../../../wire/headers.ts";
import { isLoopback } from "../../../wire/hosts.ts";
import { arrayAt, at, brief, parseJson, stringAt } from "../../../wire/json.ts";
import { covers, serverMetadataUrls, webUrl } from "../../../wire/well-known.ts";
import { discoveryClauses } from "../../auth/clauses.ts";
import { loginClauses } from "../../auth/login-clauses.ts";

type LoginEvent = EventOf<"login">;
type Step = LoginEvent["step"];

/** Returns undefined when the step does not bear on the rule. */
type Test = (
  params: URLSearchParams,
  event: LoginEvent,
  tally: Tally,
) => Breach | false | undefined;

function atSteps(steps: Step[], test: Test): Rule["watch"] {
  return (tally) => ({
    login(event) {
      const params = steps.includes(event.step) && event.params;
      // The pages of a login post back to the same endpoint, with other fields.
      const genuine =
        params &&
        { authorization: params.has("response_type"), token: params.has("grant_type") }[
          event.step as string
        ] !== false;
      const breach = genuine ? test(params, event, tally) : undefined;
      if (breach === undefined) return;
      const { challenge, resource, server } = event.login;
      const after = [{ exchange: challenge }, resource ?? [], server ?? []].flat();
      tally.saw(event, breach && { ...breach, after });
    },
  });
}

const common = { party: "client", transports: ["http", "sse"] } as const;

export const followsChallenge: Rule = {
  ...common,
  id: "client/follows-challenge",
  title: "Discovery starts where the 401 points",
  headline: "Discovery does not start where the 401 points",
  clause: discoveryClauses.challengeFollowed,
  fix: "Fetch the URL in the challenge's resource_metadata, and guess the well-known URLs only when there is none.",
  watch(tally) {
    const begun = new WeakSet<Login["challenge"]>();
    return atSteps(["resource-metadata"], (_, { exchange, revision, login: { challenge } }) => {
      const pointer = webUrl(
        challengeParam(challenge.response?.headers ?? [], "resource_metadata"),
      );
      const asked = webUrl(exchange.request.url);
      if (!pointer || !asked || begun.has(challenge)) return undefined;
      begun.add(challenge);
      if (asked.pathname === pointer.pathname) return false;
      // A recorder sees only its own origin, and the pointer may have led round it.
      if (tally.capture.source === "record") return undefined;
      // A page cannot read the challenge unless CORS exposes it.
      const inPage = header(challenge.request.headers, "origin") !== undefined;
      const spelledOut = revision && has(revision, "challengePointerFirst");
      return {
        message: `The challenge points to ${brief(pointer.pathname)}, but the client fetched ${brief(asked.pathname)}.`,
        atMost: inPage || !spelledOut ? "warn" : undefined,
      };
    })(tally);
  },
};

export const checksIssuer: Rule = {
  ...common,
  id: "client/checks-issuer",
  title: "Metadata of the wrong issuer is not used",
  headline: "Metadata of the wrong issuer is used",
  clause: discoveryClauses.issuerCompared,
  fix: "Compare the metadata's issuer with the one that you looked up, and stop if they differ.",
  watch: atSteps(
    ["registration", "authorization", "token", "refresh"],
    (_, { login: { server, resource } }, { capture }) => {
      const issuer = webUrl(server?.document.issuer);
      // A recorder does not show the origin that the client looked up.
      if (!server || !issuer || capture.source === "record") return undefined;
      const listed = arrayAt(resource?.document, "authorization_servers");
      const exact = listed.includes(server.document.issuer as string);
      // After a redirect, the URL says nothing of what was looked up.
      if (exact && listed.length === 1) return false;
      const bare = (url?: URL) => url?.href.replace(/\/$/, "");
      if (!exact && listed.some((name) => bare(webUrl(name)) === bare(issuer))) {
        const message = "The client went on with an issuer that is spelt unlike the listed one.";
        return { message, atMost: "warn" };
      }
      return (
        !serverMetadataUrls(issuer).includes(server.exchange.request.url) && {
          message: `The client went on with metadata whose issuer, ${brief(issuer.href)}, is not the one that it looked up.`,
        }
      );
    },
  ),
};

export const pkce: Rule = {
  ...common,
  id: "client/pkce",
  title: "A login uses PKCE with S256",
  headline: "A login does not use PKCE with S256",
  clause: loginClauses.pkce,
  covers: [loginClauses.pkceS256, discoveryClauses.pkceVerified],
  fix: "Check that the metadata lists S256, and send code_challenge with code_challenge_method=S256.",
  watch: atSteps(["authorization"], (params, { login, revision }) => {
    // A request that is pushed or signed carries its parameters elsewhere.
    if (params.has("request_uri") || params.has("request")) return undefined;
    if (!params.has("code_challenge"))
      return { message: "The authorization request has no code_challenge." };
    if (!revision || !loginClauses.pkceS256.sources[revision]) return false;
    if (login.server && login.server.document.code_challenge_methods_supported === undefined) {
      const message = "The client went on, though the metadata lists no PKCE method.";
      return { message, clause: discoveryClauses.pkceVerified };
    }
    return (
      params.get("code_challenge_method") !== "S256" && {
        message: "The authorization request's PKCE method is not S256.",
        clause: loginClauses.pkceS256,
        // The clause excuses a client that is not able.
        atMost: "warn",
      }
    );
  }),
};

export const resourceParameter: Rule = {
  ...common,
  id: "client/resource-parameter",
  title: "A login names the server in resource",
  headline: "A login does not name the server in resource",
  clause: loginClauses.resourceSent,
  covers: [loginClauses.resourceNamesServer],
  fix: "Put the MCP server's URL in the resource parameter of the authorization and token requests.",
  watch: atSteps(["authorization", "token", "refresh"], (params, { step, login }) => {
    if (params.has("request_uri") || params.has("request")) return undefined;
    const named = params.getAll("resource");
    if (named.length === 0) return { message: `The ${step} request has no resource parameter.` };
    const endpoint = webUrl(login.challenge.request.url);
    const fits = (value: string) => {
      const url = webUrl(value);
      return (
        value === stringAt(login.resource?.document, "resource") ||
        (url && endpoint && !url.hash && covers(url, endpoint))
      );
    };
    return (
      !named.some(fits) && {
        message: `The ${step} request names the resource ${brief(named[0])}, which is not the MCP server.`,
        clause: loginClauses.resourceNamesServer,
      }
    );
  }),
};

export const loginState: Rule = {
  ...common,
  id: "client/login-state",
  title: "An authorization request has a state",
  headline: "An authorization request has no state",
  clause: loginClauses.state,
  fix: "Send a random state, and drop a response that does not return it.",
  watch: atSteps(["authorization"], (params) =>
    params.has("request_uri") || params.has("request")
      ? undefined
      : !params.has("state") && { message: "The authorization request has no state." },
  ),
};

export const loginUrls: Rule = {
  ...common,
  id: "client/login-urls",
  title: "The client's own URLs use https",
  headline: "A URL of the client does not use https",
  clause: loginClauses.redirectSafe,
  covers: [loginClauses.clientIdUrl],
  fix: "Use an https or localhost redirect URI, and for a client id that is a URL, https with a path.",
  watch: atSteps(["authorization"], (params, { revision, login }) => {
    // Anywhere else, an id that looks like a URL may have been registered beforehand.
    const byDocument = at(login.server?.document, "client_id_metadata_document_supported") === true;
    const id = byDocument && webUrl(params.get("client_id"));
    if (
      id &&
      (id.protocol !== "https:" || id.pathname === "/") &&
      revision &&
      loginClauses.clientIdUrl.sources[revision]
    ) {
      const message = `The client id ${brief(id.href)} is not an https URL with a path.`;
      return { message, clause: loginClauses.clientIdUrl };
    }
    const given = params.get("redirect_uri");
    const redirect = webUrl(given);
    if (given === null) return undefined;
    return (
      !(redirect && (redirect.protocol === "https:" || isLoopback(redirect.hostname))) && {
        message: `The redirect URI ${brief(given)} is neither https nor on the local machine.`,
      }
    );
  }),
};

export const applicationType: Rule = {
  ...common,
  id: "client/application-type",
  title: "A registration gives an application_type",
  headline: "A registration gives no fitting application_type",
  clause: loginClauses.applicationType,
  fix: 'Register with application_type "native" or "web".',
  watch: atSteps(["registration"], (_, { exchange }) => {
    const body = parseJson(exchange.request.body ?? "");
    if (!body.ok || arrayAt(body.value, "redirect_uris").length === 0) return undefined;
    return (
      at(body.value, "application_type") === undefined && {
        message: "The registration has no application_type.",
      }
    );
  }),
};
