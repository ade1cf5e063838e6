/** The authorization server's metadata. Its faults count as the MCP server's, which chose it. */
import type { Issuer } from "../../client/oauth/discovery.ts";
import {
  broken,
  held,
  inconclusive,
  skipped,
  EndAttempt,
  type Outcome,
} from "../../engine/outcome.ts";
import { has } from "../../spec/revisions.ts";
import { isLoopback } from "../../wire/hosts.ts";
import { arrayAt, brief, stringAt, type JsonObject } from "../../wire/json.ts";
import { isOpenId, webUrl } from "../../wire/well-known.ts";
import { discoveryClauses } from "./clauses.ts";
import { atTheGate, needed, shown } from "./discovery.ts";
import { oauthClauses } from "./oauth-clauses.ts";
import { ofDocument, type DocumentCheck } from "./recorded-documents.ts";

const METADATA = "authorization server metadata";

type Judge = (issuer: Issuer, ...rest: Parameters<DocumentCheck["run"]>) => Outcome;

/** A client may pick any of the listed servers, so the worst of them decides. */
function ofEachIssuer(judge: Judge): DocumentCheck["run"] {
  return (discovery, context) => {
    const findings = discovery.issuers.map((issuer) => {
      try {
        return judge(issuer, discovery, context);
      } catch (error) {
        if (error instanceof EndAttempt) return error.outcome;
        throw error;
      }
    });
    const breaches = findings.filter((finding) => finding.kind === "broken");
    const worst =
      breaches.find(({ atMost }) => !atMost) ??
      breaches[0] ??
      findings.find(({ kind }) => kind === "inconclusive");
    return worst ?? findings[0] ?? skipped("No authorization server is named.");
  };
}

function lackingIn(document: JsonObject): string | undefined {
  const grants =
    document.grant_types_supported === undefined
      ? ["authorization_code"]
      : arrayAt(document, "grant_types_supported");
  const urls = [
    "issuer",
    "token_endpoint",
    ...(grants.includes("authorization_code") ? ["authorization_endpoint"] : []),
  ];
  return urls.find((name) => !webUrl(document[name]));
}

export const serverMetadata = ofDocument({
  document: "server-metadata",
  id: "auth/server-metadata",
  title: "The authorization server has its metadata",
  headline: "The authorization server's metadata is missing or incomplete",
  clause: [discoveryClauses.serverMetadata, discoveryClauses.ownServerMetadata],
  explainedBy: ["auth/resource-metadata"],
  covers: [oauthClauses.metadataMembers, oauthClauses.metadataDocument],
  fix: "List an issuer that serves /.well-known/oauth-authorization-server, with its issuer, its endpoints and response_types_supported.",
  run: ofEachIssuer(({ name, metadata }, discovery, { revision }) => {
    if (metadata.kind === "unknown") return inconclusive(`${metadata.url} ${metadata.why}.`);
    if (metadata.kind !== "found") {
      if (name === undefined && has(revision, "protectedResourceMetadata"))
        return skipped("No authorization server is named.");
      const message = `${brief(name ?? discovery.endpoint.origin, 120)} has no metadata at any well-known URL; the first ${metadata.why}.`;
      return broken(message, shown(discovery, metadata, 'has("issuer")'));
    }
    const lacking = lackingIn(metadata.document);
    if (lacking) {
      const evidence = shown(discovery, metadata, `.${lacking} | type == "string"`);
      return broken(`The metadata at ${metadata.url} has no URL as its ${lacking}.`, {
        ...evidence,
        path: `.${lacking}`,
      });
    }
    if (!Array.isArray(metadata.document.response_types_supported)) {
      return broken(
        `The metadata at ${metadata.url} has no list of response_types_supported, so strict clients refuse it.`,
        {
          ...shown(discovery, metadata, '.response_types_supported | type == "array"'),
          path: ".response_types_supported",
          clause: oauthClauses.metadataMembers,
        },
      );
    }
    if (isOpenId(metadata.url) && !has(revision, "openIdDiscovery")) {
      return broken(
        `There is only OpenID Connect metadata, which a client of ${revision} need not look for.`,
        {
          trial: metadata.steps,
          atMost: discovery.dated ? undefined : "warn",
        },
      );
    }
    return held(`The metadata is at ${metadata.url}.`, shown(discovery, metadata, 'has("issuer")'));
  }),
});

export const issuerMatches = ofDocument({
  document: "server-metadata",
  id: "auth/issuer-matches",
  title: "The metadata's issuer is the one listed",
  headline: "The metadata's issuer is not the one listed",
  clause: discoveryClauses.serverMetadata,
  covers: [oauthClauses.issuerIdentical],
  fix: "Make the entry in authorization_servers and the metadata's issuer the same, letter for letter.",
  run: ofEachIssuer(({ name, metadata }) => {
    const { document, steps } = needed(metadata, METADATA);
    const issuer = stringAt(document, "issuer");
    if (name === undefined || issuer === undefined)
      return skipped("There is no issuer to compare.");
    if (issuer === name) return held(`Both documents name ${name}.`);
    const bare = (url: string) => url.replace(/\/$/, "");
    return broken(
      `The resource lists ${brief(name, 120)}, but that server's metadata has the issuer ${brief(issuer, 120)}.`,
      {
        trial: steps,
        path: ".issuer",
        marks: [JSON.stringify(issuer)],
        // Both spellings lead to the same well-known URL, though a strict client refuses.
        atMost: bare(issuer) === bare(name) ? "warn" : undefined,
      },
    );
  }),
});

export const https = ofDocument({
  document: "server-metadata",
  id: "auth/https",
  title: "The authorization server uses https",
  headline: "The authorization server does not use https",
  clause: discoveryClauses.https,
  covers: [oauthClauses.tls],
  fix: "Publish https URLs. Behind a TLS proxy, set the public base URL and do not build it from the request.",
  run: ofEachIssuer(({ name, metadata }, { endpoint, resource }) => {
    // On a developer's own machine, plain http goes nowhere.
    const isPlain = (value: unknown) => {
      const url = webUrl(value);
      return (
        url?.protocol === "http:" && !(isLoopback(url.hostname) && isLoopback(endpoint.hostname))
      );
    };
    const plain = (what: string, value: unknown, { steps }: Issuer["metadata"]) =>
      broken(`The ${what} is ${brief(value, 120)}, which is not https.`, {
        trial: steps,
        marks: [JSON.stringify(value)],
      });
    if (isPlain(name)) return plain("authorization server", name, resource);
    const { document } = needed(metadata, METADATA);
    const member = Object.keys(document).find(
      (key) => /_endpoint$|^jwks_uri$/.test(key) && isPlain(document[key]),
    );
    if (member) return plain(member, document[member], metadata);
    return webUrl(document.token_endpoint)?.protocol === "http:"
      ? skipped("The authorization server is on this machine, without TLS.")
      : held("No endpoint is reached over a network without TLS.");
  }),
});

export const pkce = ofDocument({
  document: "server-metadata",
  id: "auth/pkce",
  title: "The metadata offers PKCE with S256",
  headline: "The metadata does not offer PKCE with S256",
  clause: discoveryClauses.pkceAdvertised,
  fix: 'Put "code_challenge_methods_supported": ["S256"] in the authorization server\'s metadata.',
  run: ofEachIssuer(({ metadata }, discovery) => {
    const { document, url } = needed(metadata, METADATA);
    const methods = document.code_challenge_methods_supported;
    const evidence = shown(
      discovery,
      metadata,
      '.code_challenge_methods_supported // [] | index("S256") != null',
    );
    if (Array.isArray(methods) && methods.includes("S256"))
      return held("The metadata offers S256.", evidence);
    return broken(
      `The metadata's code_challenge_methods_supported is ${brief(methods)}, so a client has to refuse the login.`,
      {
        ...evidence,
        // Only OpenID metadata is bound to have the member, and only from 2025-11-25.
        atMost: methods === undefined && isOpenId(url) && discovery.dated ? undefined : "warn",
      },
    );
  }),
});

export const registration = atTheGate({
  id: "auth/client-registration",
  title: "A new client has a way to register",
  headline: "The recommended way to register is not offered",
  clause: [discoveryClauses.clientMetadataDocuments, discoveryClauses.dynamicRegistration],
  fix: "Accept client metadata documents and say so in client_id_metadata_document_supported; for older clients, offer a registration_endpoint.",
  run: ofEachIssuer(({ metadata }, { dated }, { revision }) => {
    const { document, steps } = needed(metadata, METADATA);
    const byDocument = document.client_id_metadata_document_supported === true;
    const byEndpoint = document.registration_endpoint !== undefined;
    if (!byDocument && !byEndpoint) {
      return broken(
        "The metadata offers no way to register, so each client has to be set up by hand.",
        { trial: steps, headline: "A new client has no way to register" },
      );
    }
    const wantsDocument = discoveryClauses.clientMetadataDocuments.sources[revision] !== undefined;
    if (!dated || (wantsDocument ? byDocument : byEndpoint))
      return held("A client can register by itself.");
    const lacking = wantsDocument ? "client metadata documents" : "a registration_endpoint";
    return broken(`The metadata does not offer ${lacking}, the way that ${revision} recommends.`, {
      trial: steps,
    });
  }),
});
