/** A client's discovery and its authorization request. */
import type { Login } from "../../../capture/events.ts";
import { isByReference, stringsAt } from "../../../capture/login-facts.ts";
import type { Rule } from "../../../engine/rule.ts";
import { has } from "../../../spec/revisions.ts";
import { challengeParam } from "../../../wire/challenge.ts";
import { header } from "../../../wire/headers.ts";
import { isLoopback } from "../../../wire/hosts.ts";
import { arrayAt, at, brief, stringAt } from "../../../wire/json.ts";
import { covers, serverMetadataUrls, webUrl } from "../../../wire/well-known.ts";
import { discoveryClauses } from "../../auth/clauses.ts";
import { loginClauses } from "../../auth/login-clauses.ts";
import { clientLoginClauses } from "./clauses.ts";
import { atSteps, ON_CLIENT_LOGINS } from "./steps.ts";

export const followsChallenge: Rule = {
  ...ON_CLIENT_LOGINS,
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
  ...ON_CLIENT_LOGINS,
  id: "client/checks-issuer",
  title: "Metadata of the wrong issuer is not used",
  headline: "Metadata of the wrong issuer is used",
  clause: [discoveryClauses.issuerCompared, clientLoginClauses.issuerCompared],
  fix: "Compare the metadata's issuer with the one that you looked up, and stop if they differ.",
  watch: atSteps(
    ["registration", "authorization", "token", "refresh"],
    (_, { login: { server, resource }, revision }, { capture }) => {
      // Before 2026-07-28 only RFC 8414 says so, and servers of 2025-03-26 often name a third party.
      const spelledOut = revision && discoveryClauses.issuerCompared.sources[revision];
      if (!spelledOut && !resource) return undefined;
      const issuer = webUrl(server?.document.issuer);
      // A recorder does not show the origin that the client looked up.
      if (!server || !issuer || capture.source === "record") return undefined;
      const listed = arrayAt(resource?.document, "authorization_servers");
      const exact = listed.includes(server.document.issuer as string);
      // After a redirect, the URL says nothing of what was looked up.
      if (exact && listed.length === 1) return undefined;
      const bare = (url?: URL) => url?.href.replace(/\/$/, "");
      if (!exact && listed.some((name) => bare(webUrl(name)) === bare(issuer))) {
        const message = "The client went on with an issuer that is spelt unlike the listed one.";
        return { message, atMost: "warn" };
      }
      // Metadata of the right issuer does not put the client to the test.
      if (serverMetadataUrls(issuer).includes(server.exchange.request.url)) return undefined;
      return {
        message: `The client went on with metadata whose issuer, ${brief(issuer.href)}, is not the one that it looked up.`,
        atMost: spelledOut ? undefined : "warn",
      };
    },
  ),
};

export const pkce: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/pkce",
  title: "A login uses PKCE with S256",
  headline: "A login does not use PKCE with S256",
  clause: loginClauses.pkce,
  covers: [loginClauses.pkceS256, discoveryClauses.pkceVerified],
  fix: "Check that the metadata lists S256, and send code_challenge with code_challenge_method=S256.",
  watch: atSteps(["authorization"], (params, { login, revision }) => {
    if (isByReference(params)) return undefined;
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
  ...ON_CLIENT_LOGINS,
  id: "client/resource-parameter",
  title: "A login names the server in resource",
  headline: "A login does not name the server in resource",
  clause: loginClauses.resourceSent,
  covers: [loginClauses.resourceNamesServer, clientLoginClauses.noTrailingSlash],
  fix: "Put the MCP server's URL in the resource parameter of the authorization and token requests.",
  watch: atSteps(["authorization", "token", "refresh"], (params, event, tally) => {
    const { step, login } = event;
    if (isByReference(params)) return undefined;
    const named = params.getAll("resource");
    if (named.length === 0) {
      const message = `The ${step} request has no resource parameter.`;
      if (!login.lacksResource || login.resource) return { message };
      const why = "But a server without resource metadata may be of 2025-03-26, which needs none.";
      return void tally.unsure(event, `${message} ${why}`);
    }
    const published = stringAt(login.resource?.document, "resource");
    const slashed = `${published}/`;
    if (named.includes(slashed) && slashed !== login.challenge.request.url) {
      return {
        message: `The ${step} request adds a slash to the resource ${brief(published, 120)}, and some authorization servers refuse that.`,
        clause: clientLoginClauses.noTrailingSlash,
      };
    }
    const endpoint = webUrl(login.challenge.request.url);
    const fits = (value: string) => {
      const url = webUrl(value);
      return value === published || (url && endpoint && !url.hash && covers(url, endpoint));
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
  ...ON_CLIENT_LOGINS,
  id: "client/login-state",
  title: "An authorization request has a state",
  headline: "An authorization request has no state",
  clause: loginClauses.state,
  fix: "Send a random state, and drop a response that does not return it.",
  watch: atSteps(["authorization"], (params) =>
    isByReference(params)
      ? undefined
      : !params.has("state") && { message: "The authorization request has no state." },
  ),
};

export const loginUrls: Rule = {
  ...ON_CLIENT_LOGINS,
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

export const checksResource: Rule = {
  ...ON_CLIENT_LOGINS,
  id: "client/checks-resource",
  title: "Metadata of another resource is not used",
  headline: "Metadata of another resource is used",
  clause: clientLoginClauses.resourceCompared,
  fix: "Compare the metadata's resource with the URL that you called, and stop if it names another server.",
  watch: atSteps(["authorization", "token"], (params, { login }, { capture }) => {
    const named = webUrl(login.resource?.document.resource);
    const endpoint = webUrl(login.challenge.request.url);
    // A recorder does not show the origin that the client called.
    if (!named || !endpoint || capture.source === "record" || covers(named, endpoint)) {
      return undefined;
    }
    // A client that drops the metadata may still find an issuer on the server's own origin.
    const issuer = stringAt(login.server?.document, "issuer") ?? "";
    const used =
      webUrl(params.get("resource"))?.href === named.href ||
      (stringsAt(login.resource, "authorization_servers").includes(issuer) &&
        webUrl(issuer)?.href !== `${endpoint.origin}/`);
    if (!used) return undefined;
    return {
      message: `The client called ${brief(endpoint.href, 120)}, and went on with metadata that describes ${brief(named.href, 120)}.`,
      // A log that was taken behind a proxy has another URL than the client called.
      atMost: capture.source === "probe" ? undefined : "warn",
    };
  }),
};
