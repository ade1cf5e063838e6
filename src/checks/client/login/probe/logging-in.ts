/** Whether a client logs in at all, and at each kind of server that conforms. */
import type { Ceiling } from "../../../../engine/check.ts";
import { broken, held, inconclusive, skipped, type Outcome } from "../../../../engine/outcome.ts";
import { clientExperiment } from "../../../../engine/probe/client-experiment.ts";
import { pending } from "../../../../engine/probe/observation.ts";
import { editDocument } from "../../../../server/demo/modules/oauth.ts";
import type { AuthMethod } from "../../../../server/oauth/settings.ts";
import { serverMetadataUrls, webUrl } from "../../../../wire/well-known.ts";
import { discoveryClauses } from "../../../auth/clauses.ts";
import { tokenClauses } from "../../../auth/token-clauses.ts";
import { clientLoginClauses } from "../clauses.ts";
import { editResponse } from "./stopping.ts";
import { goesRound, LOGIN, loginScenario, passable, type LoginRun } from "./scenario.ts";
import { GIVEN_CLIENT } from "./site.ts";

const transports = ["http"] as const;
/** With an issuer below the root, a client cannot find it by a guess. */
const TENANT = { issuerPath: "/tenant" };

function plainOutcome(run: LoginRun): Outcome {
  const { stop, evidence } = run;
  if (run.admitted.length > 0) {
    const [token] = run.steps("token");
    const id = run.steps("authorization")[0]?.params?.get("client_id") ?? GIVEN_CLIENT.id;
    const given = id === GIVEN_CLIENT.id ? "given id" : "metadata document";
    const measures = {
      grant: token?.params?.get("grant_type") ?? "unknown",
      client: run.steps("registration").length > 0 ? "registered" : given,
    };
    return held("The client logged in, and its token was taken.", { measures });
  }
  if (!run.over || run.answers.length === 0) return pending("The client had not logged in.");
  if (!stop) {
    const message = "The client took the 401 as final, so it has no OAuth. That is no fault.";
    return { ...skipped(message), lacking: true };
  }
  if (stop.how === "refused" && !stop.step.endsWith("metadata")) {
    return broken(stop.summary, { evidence });
  }
  const hint =
    run.steps("authorization").length === 0
      ? " If it waits for a user, have it print or fetch the address of the login page."
      : "";
  return inconclusive(stop.summary + hint, { evidence });
}

export const logsIn = clientExperiment({
  id: "client/logs-in",
  title: "A client that begins a login completes it",
  headline: "The client begins a login and does not get in",
  feature: "OAuth login",
  subject: "OAuth",
  clause: [discoveryClauses.challengeFollowed, discoveryClauses.serverMetadataSought],
  atMost: "warn",
  transports,
  explainedBy: [
    ...["pkce", "authenticates", "token-request", "redirect-registered", "login-urls"],
    ...["token-used", "token-in-header", "resource-parameter", "login-scope"],
  ].map((name) => `client/${name}`),
  fix: "Mend the request that was refused. The error's own words say what is wrong with it.",
  scenarios: [
    loginScenario({
      name: LOGIN,
      summary: "Asks for a login, and consents by itself. It is the control of the group logins.",
      done: (run) => run.admitted.length > 0 || goesRound(run),
      read: plainOutcome,
    }),
  ],
});

export const findsResourceMetadata = clientExperiment({
  id: "client/finds-resource-metadata",
  title: "The client finds the resource's metadata in each of its places",
  headline: "The client does not find the resource's metadata",
  feature: "OAuth resource metadata in each place",
  clause: discoveryClauses.challengeFollowed,
  transports,
  fix: "Fetch the challenge's resource_metadata. Without one, try the well-known URL with the server's path, and then the one at the root.",
  scenarios: [
    passable({
      name: "login-metadata-pointed",
      summary: "Has the resource's metadata only where the challenge points.",
      where: "with the metadata only where the challenge points",
      since: discoveryClauses.challengeFollowed,
      site: { resourceAt: "custom", issuer: TENANT },
    }),
    passable({
      name: "login-metadata-path",
      summary: "Has it only at the well-known URL with the path, and names scopes only there.",
      where: "with the metadata only at the well-known URL with the path",
      since: discoveryClauses.resourceMetadataFindable,
      site: { resourceAt: "path", scopesIn: "metadata", issuer: TENANT },
    }),
    passable({
      name: "login-metadata-root",
      summary: "Has it only at the root's well-known URL, and has no scopes.",
      where: "with the metadata only at the root's well-known URL",
      since: discoveryClauses.resourceMetadataFindable,
      site: { resourceAt: "root", scopesIn: "nowhere", issuer: TENANT },
    }),
  ],
});

/** The issuer is new to the client, so it cannot have remembered where the metadata is. */
function skipsAPlace(run: LoginRun): Outcome | undefined {
  const found = run.steps("server-metadata").find(({ outcome }) => outcome === "ok");
  const issuer = webUrl(found?.answer?.issuer);
  if (!found || !issuer || run.admitted.length === 0) return undefined;
  const tried = run.steps("server-metadata").map(({ exchange }) => exchange.request.url);
  const places = serverMetadataUrls(issuer);
  const before = places.slice(0, Math.max(0, places.indexOf(found.exchange.request.url)));
  const missed = before.find((url) => !tried.includes(url));
  if (missed === undefined) return undefined;
  const message = `The client did not try ${new URL(missed).pathname}, which comes first in the order.`;
  return broken(message, { evidence: { trial: [found.exchange] } });
}

const openId = (name: string, path: string, issuer: object) =>
  passable({
    name: `login-${name}`,
    summary: `Has the authorization server's metadata only at ${path}.`,
    where: `with the authorization server's metadata only at ${path}`,
    since: "openIdDiscovery",
    site: { issuer },
    unless: skipsAPlace,
  });

export const findsServerMetadata = clientExperiment({
  id: "client/finds-server-metadata",
  title: "The client finds the authorization server's metadata in each of its places",
  headline: "The client does not look for the authorization server's metadata in each place",
  feature: "OpenID Connect discovery",
  clause: discoveryClauses.serverMetadataSought,
  transports,
  fix: "Try oauth-authorization-server and then openid-configuration, each between the issuer's host and its path, and last openid-configuration after the path.",
  scenarios: [
    openId("openid", "/.well-known/openid-configuration", { metadataAt: "openid" }),
    openId("openid-inserted", "/.well-known/openid-configuration/tenant", {
      ...TENANT,
      metadataAt: "openid",
    }),
    openId("openid-appended", "/tenant/.well-known/openid-configuration", {
      ...TENANT,
      metadataAt: "openid-appended",
    }),
  ],
});

/** Later revisions do not ask a client to serve such a server. */
const unlessOfThatRevision = (run: LoginRun): Ceiling | undefined =>
  run.answers[0]?.revision === "2025-03-26" ? undefined : "advisory";

const oldServer = (name: string, what: string, metadataAt: "oauth" | "none") =>
  passable({
    name,
    summary: `Is a server of 2025-03-26 with ${what}.`,
    where: `at a server of 2025-03-26 with ${what}`,
    site: {
      resourceAt: "nowhere",
      scopesIn: "nowhere",
      issuer: { metadataAt, iss: false, clientDocument: undefined },
    },
    around: () => [{ setup: (definition) => void (definition.revisions = ["2025-03-26"]) }],
    atMost: unlessOfThatRevision,
  });

export const logsInAtOldServer = clientExperiment({
  id: "client/logs-in-at-old-server",
  title: "The client logs in at a server of 2025-03-26",
  headline: "The client does not log in at a server of 2025-03-26",
  feature: "OAuth as in 2025-03-26",
  clause: discoveryClauses.serverMetadataSought,
  transports,
  fix: "Without resource metadata, look for the authorization server's metadata on the MCP server's origin. Without that, use /authorize, /token and /register there.",
  scenarios: [
    oldServer("login-2025-03-26", "authorization metadata on its own origin", "oauth"),
    oldServer("login-2025-03-26-defaults", "no metadata, and the default endpoints", "none"),
  ],
});

const onlyMethod = (name: string, method: AuthMethod) =>
  passable({
    name,
    summary: `Registers clients only with the token_endpoint_auth_method ${method}.`,
    where: `where the only token_endpoint_auth_method is ${method}`,
    site: { issuer: { authMethods: [method], clientDocument: undefined } },
    unless: (run) =>
      run.over &&
      run.admitted.length === 0 &&
      (run.steps("registration").length === 0
        ? skipped("The client did not register, so it was not given a method.")
        : run.breachOf("client/authenticates")),
    // No clause says which methods a client has to know.
    atMost: () => "advisory",
  });

export const tokenEndpointMethods = clientExperiment({
  id: "client/token-endpoint-methods",
  title: "The client authenticates in the way that it was registered for",
  headline: "The client does not authenticate in the way that it was registered for",
  feature: "OAuth client authentication in each way",
  clause: clientLoginClauses.authenticates,
  transports,
  fix: "Use the token_endpoint_auth_method in the answer to your registration, which may differ from the one that you asked for.",
  scenarios: [
    onlyMethod("login-secret-basic", "client_secret_basic"),
    onlyMethod("login-secret-post", "client_secret_post"),
    onlyMethod("login-public", "none"),
  ],
});

export const usesGivenCredentials = clientExperiment({
  id: "client/uses-given-credentials",
  title: "The client logs in with an id that was registered beforehand",
  headline: "The client does not log in with an id that was registered beforehand",
  feature: "OAuth with a given client id",
  clause: clientLoginClauses.givenCredentials,
  transports,
  fix: "Let the user give a client id and a secret, and use them in place of a registration.",
  scenarios: [
    passable({
      name: "login-given-client",
      summary: `Registers no one, and knows the client ${GIVEN_CLIENT.id}.`,
      where: "with the id and secret that it was given",
      since: clientLoginClauses.givenCredentials,
      site: { issuer: { dynamicRegistration: false, clientDocument: undefined } },
      unless(run) {
        const sent = run.steps().some(({ params }) => params?.get("client_id") === GIVEN_CLIENT.id);
        const next = `To test it, give the client the id ${GIVEN_CLIENT.id} and the secret ${GIVEN_CLIENT.secret}.`;
        const unused = !sent && run.admitted.length === 0;
        return unused && skipped(`The client did not use the id that is on record. ${next}`);
      },
    }),
  ],
});

export const acceptsLoginAnswers = clientExperiment({
  id: "client/accepts-login-answers",
  title: "The client accepts every conforming answer in a login",
  headline: "The client fails on a conforming answer in a login",
  feature: "OAuth answers with less or more in them",
  clause: clientLoginClauses.unknownIgnored,
  covers: [tokenClauses.refreshNotAssumed, clientLoginClauses.tokenOpaque],
  transports,
  fix: "Need only access_token and token_type in a token response, and iss only if the metadata announces it. Pass over the members that you do not know.",
  scenarios: [
    passable({
      name: "login-bare-answers",
      summary: "Sends no iss, no refresh token and no expires_in.",
      where: "without an iss, a refresh token or an expires_in",
      site: { issuer: { iss: false, refreshTokens: false } },
      around: () => [editDocument("/token", (answer) => delete answer.expires_in)],
      atMost: () => "warn",
    }),
    passable({
      name: "login-unknown-members",
      summary: "Adds a member of its own to the authorization and token responses.",
      where: "with unknown members in the answers",
      around: () => [
        editResponse((params) => params.set("probe_extra", "1")),
        editDocument("/token", (answer) => (answer.probe_extra = { some: 1 })),
      ],
    }),
  ],
});
