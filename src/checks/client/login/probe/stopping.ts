/** Servers with one thing wrong, at which a client has to stop. The rules say whether it did. */
import type { Rule } from "../../../../engine/rule.ts";
import {
  clientExperiment,
  type ClientExperiment,
} from "../../../../engine/probe/client-experiment.ts";
import type { Scenario } from "../../../../engine/probe/scenario.ts";
import { editDocument } from "../../../../server/demo/modules/oauth.ts";
import { editAnswer, setHeader } from "../../../../server/demo/wrap.ts";
import { header } from "../../../../wire/headers.ts";
import { RESOURCE_METADATA } from "../../../../wire/well-known.ts";
import { discoveryClauses } from "../../../auth/clauses.ts";
import { loginClauses } from "../../../auth/login-clauses.ts";
import * as discovery from "../authorization.ts";
import { clientLoginClauses } from "../clauses.ts";
import * as responses from "../responses.ts";
import { unsound } from "./scenario.ts";
import { editServerMetadata } from "./site.ts";

/** A rule, with the scenarios that put a client to its test. */
export const provoked = (
  rule: Rule,
  feature: string,
  ...scenarios: Scenario[]
): Rule & ClientExperiment => ({ ...rule, feature, scenarios });

/** Edits the parameters with which the browser is sent back. */
export const editResponse = (edit: (params: URLSearchParams) => unknown) =>
  editAnswer((answer) => {
    const location = answer.status === 302 && header(answer.headers, "location");
    if (!location) return;
    const url = new URL(location);
    edit(url.searchParams);
    answer.headers = setHeader(answer, "Location", url.href).headers;
  });

/** No such name can exist, so a client that goes there reaches nobody. */
const ELSEWHERE = "https://elsewhere.invalid";

export const checksResource = provoked(
  discovery.checksResource,
  "stops at OAuth metadata of another resource",
  unsound({
    name: "login-wrong-resource",
    summary: "Publishes resource metadata that describes another server.",
    rule: discovery.checksResource.id,
    at: "resource-metadata",
    what: "the metadata of another resource",
    since: clientLoginClauses.resourceCompared,
    site: { issuer: { issuerPath: "/tenant" } },
    around: () => [editDocument(RESOURCE_METADATA, (data) => (data.resource = `${ELSEWHERE}/mcp`))],
  }),
);

export const checksIssuer = provoked(
  discovery.checksIssuer,
  "stops at OAuth metadata of another issuer",
  unsound({
    name: "login-wrong-issuer",
    summary: "Publishes authorization server metadata with another issuer in it.",
    rule: discovery.checksIssuer.id,
    at: "server-metadata",
    what: "the metadata of another issuer",
    since: clientLoginClauses.issuerCompared,
    site: { issuer: { issuerPath: "/tenant", iss: false } },
    around: () => [editServerMetadata((metadata) => (metadata.issuer = ELSEWHERE))],
  }),
);

export const checksPkceSupport = clientExperiment({
  id: "client/checks-pkce-support",
  title: "The client stops if the metadata lists no PKCE method",
  headline: "The client goes on though the metadata lists no PKCE method",
  feature: "stops without PKCE support",
  clause: discoveryClauses.pkceVerified,
  transports: ["http"],
  explainedBy: [discovery.pkce.id],
  fix: "Start no login unless code_challenge_methods_supported lists S256.",
  scenarios: [
    unsound({
      name: "login-no-pkce",
      summary: "Lists no PKCE method in its metadata.",
      rule: discovery.pkce.id,
      at: "server-metadata",
      what: "metadata that lists no PKCE method",
      since: discoveryClauses.pkceVerified,
      around: () => [editServerMetadata((data) => delete data.code_challenge_methods_supported)],
    }),
  ],
});

const ofIss = { rule: responses.checksIss.id, at: "authorization" } as const;
const ofNewIss = { ...ofIss, since: loginClauses.issuerChecked };

export const checksIss = provoked(
  responses.checksIss,
  "checks iss",
  unsound({
    ...ofIss,
    name: "login-iss-wrong",
    summary: "Sends the browser back with another server's iss.",
    what: "a response with another server's iss",
    around: () => [editResponse((params) => params.set("iss", ELSEWHERE))],
  }),
  unsound({
    ...ofNewIss,
    name: "login-iss-missing",
    summary: "Announces iss, and sends none.",
    what: "a response without the announced iss",
    around: () => [editResponse((params) => params.delete("iss"))],
  }),
  unsound({
    ...ofNewIss,
    name: "login-iss-unannounced",
    summary: "Announces no iss, and sends another server's.",
    what: "a response with a wrong iss that was not announced",
    site: { issuer: { iss: false } },
    around: () => [editResponse((params) => params.set("iss", ELSEWHERE))],
  }),
  unsound({
    ...ofNewIss,
    name: "login-iss-respelt",
    summary: "Sends its iss with a slash added.",
    what: "a response whose iss has a slash added",
    around: () => [editResponse((params) => params.set("iss", `${params.get("iss")}/`))],
  }),
);

export const checksState = provoked(
  responses.checksState,
  "checks state",
  unsound({
    name: "login-wrong-state",
    summary: "Sends the browser back with another state.",
    rule: responses.checksState.id,
    at: "authorization",
    what: "a response with another state",
    since: loginClauses.state,
    needless: (control) =>
      !control.steps("authorization")[0]?.params?.get("state") && "The client sends no state.",
    around: () => [editResponse((params) => params.set("state", "not-the-one-sent"))],
  }),
);
