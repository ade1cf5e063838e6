/** The protected resource's metadata, and the way to it. */
import { broken, held, inconclusive, skipped } from "../../engine/outcome.ts";
import { revisionsWith } from "../../spec/revisions.ts";
import { challengeParam } from "../../wire/challenge.ts";
import { isLoopback } from "../../wire/hosts.ts";
import { arrayAt, brief, stringAt } from "../../wire/json.ts";
import { covers, resourceMetadataUrls, webUrl } from "../../wire/well-known.ts";
import { discoveryClauses } from "./clauses.ts";
import { atTheGate, needed, shown } from "./discovery.ts";
import { oauthClauses } from "./oauth-clauses.ts";
import { ofDocument } from "./recorded-documents.ts";

const METADATA = "resource metadata";

export const usesOAuth = atTheGate({
  id: "auth/oauth",
  title: "A server that wants credentials offers OAuth",
  headline: "The server wants credentials but offers no OAuth",
  clause: discoveryClauses.followedOverHttp,
  withoutOAuth: true,
  fix: "Publish OAuth metadata, so that clients that cannot be given a fixed header can log in.",
  run({ usesOAuth, gate, resource, issuers }) {
    if (usesOAuth) return held("The server offers OAuth discovery.");
    const unknown = [resource, ...issuers.map(({ metadata }) => metadata)].find(
      ({ kind }) => kind === "unknown",
    );
    if (unknown && unknown.kind !== "found") return inconclusive(`${unknown.url} ${unknown.why}.`);
    return broken(
      "The server wants credentials, but neither its challenge nor a well-known URL says where to get them.",
      {
        trial: [...resource.steps, gate.exchange],
      },
    );
  },
});

export const findable = atTheGate({
  id: "auth/resource-metadata",
  title: "The resource's metadata can be found",
  headline: "The resource's metadata cannot be found or read",
  clause: [discoveryClauses.resourceMetadataFindable, discoveryClauses.resourceMetadata],
  covers: [discoveryClauses.challengePoints, oauthClauses.resourceDocument],
  explainedBy: ["auth/challenge", "auth/challenge-untouched"],
  fix: "Serve the metadata, without asking for a token, at /.well-known/oauth-protected-resource followed by the endpoint's path, and name that URL in the 401's resource_metadata.",
  run(discovery, { revision }) {
    const { resource, pointer, gate, dated } = discovery;
    if (resource.kind === "unknown") return inconclusive(`${resource.url} ${resource.why}.`);
    if (resource.kind !== "found") {
      const evidence = shown(discovery, resource, 'has("resource")');
      if (pointer !== undefined) {
        const trial = [gate.exchange, ...resource.steps];
        return broken(`The challenge points to ${brief(pointer, 120)}, which ${resource.why}.`, {
          ...evidence,
          trial,
        });
      }
      const doubt = dated ? "" : ", as only 2025-03-26 allows";
      return broken(
        `The server offers OAuth with no resource metadata${doubt}: the well-known URL ${resource.why}.`,
        {
          ...evidence,
          atMost: dated ? undefined : "warn",
        },
      );
    }
    if (
      pointer === undefined &&
      gate.status === 401 &&
      discoveryClauses.challengePoints.sources[revision]
    ) {
      return broken("The challenge has no resource_metadata.", {
        answer: gate,
        clause: discoveryClauses.challengePoints,
        atMost: dated ? undefined : "warn",
        assertion: '(.headers["www-authenticate"] // "" | contains("resource_metadata"))',
      });
    }
    return held(
      `The metadata is at ${resource.url}.`,
      shown(discovery, resource, 'has("resource")'),
    );
  },
});

export const everyWay = atTheGate({
  id: "auth/metadata-locations",
  title: "The metadata is where each client looks",
  headline: "The metadata is missing where some clients look",
  clause: discoveryClauses.eitherWay,
  explainedBy: ["auth/challenge", "auth/challenge-untouched"],
  fix: "Name the metadata in the challenge, and serve it at the well-known URL too.",
  async run({ resource, pointer, endpoint, documents }) {
    needed(resource, METADATA);
    const tried = await Promise.all(
      resourceMetadataUrls(endpoint).map((url) => documents.get(url)),
    );
    const absent = tried.filter(({ kind }) => kind === "absent");
    const [missed] = absent;
    if (!missed || (pointer !== undefined && absent.length < tried.length)) {
      const unknown = tried.find((one) => one.kind === "unknown");
      return unknown && "why" in unknown && !tried.some(({ kind }) => kind === "found")
        ? inconclusive(`${unknown.url} ${unknown.why}.`, { trial: unknown.steps })
        : held("A client finds the metadata whichever way it looks.");
    }
    const how =
      pointer === undefined
        ? "the challenge does not point to it"
        : "only the challenge leads to it";
    return broken(
      `The metadata is not at ${missed.url}, and ${how}; some clients look nowhere else.`,
      { trial: missed.steps },
    );
  },
});

export const namesResource = ofDocument({
  document: "resource-metadata",
  comparesOrigins: true,
  id: "auth/resource-matches",
  title: "The metadata names this very server",
  headline: "The metadata names a different resource",
  clause: discoveryClauses.resourceMetadata,
  covers: [oauthClauses.resourceIdentical],
  revisions: revisionsWith("protectedResourceMetadata"),
  fix: "Set resource to the URL that clients connect to. Behind a proxy, that is the public one.",
  run(discovery) {
    const { endpoint } = discovery;
    const metadata = needed(discovery.resource, METADATA);
    const named = stringAt(metadata.document, "resource");
    const url = webUrl(named);
    const evidence = {
      trial: metadata.steps,
      path: ".resource",
      marks: [JSON.stringify(named ?? "resource")],
    };
    const actual = endpoint.origin + endpoint.pathname;
    if (!url || url.hash)
      return broken(
        `The metadata's resource is ${brief(named)}, which is no URL of a server.`,
        evidence,
      );
    const slashed = url.pathname !== "/" && url.pathname === `${endpoint.pathname}/`;
    if (covers(url, endpoint) && !slashed) {
      if (covers(endpoint, url)) return held(`The metadata names ${url.href}.`);
      return broken(
        `The metadata's resource is ${brief(named, 120)}, which is only a parent path of ${actual}, so a client that compares exactly will not log in.`,
        // MCP's own examples of a server's URI include a bare origin.
        { ...evidence, clause: oauthClauses.resourceIdentical, atMost: "warn" },
      );
    }
    // A developer's machine often serves the metadata that is meant for the deployed address.
    const alias =
      isLoopback(endpoint.hostname) && covers(new URL(url.pathname, endpoint), endpoint);
    return broken(
      `The metadata names ${brief(named, 120)}, but the server is at ${actual}, so a client will not use it.`,
      {
        ...evidence,
        atMost: slashed || alias ? "warn" : undefined,
      },
    );
  },
});

export const listsServers = ofDocument({
  document: "resource-metadata",
  id: "auth/authorization-servers",
  title: "The metadata names an authorization server",
  headline: "The metadata names no usable authorization server",
  clause: discoveryClauses.serversListed,
  fix: "List the issuer's URL in authorization_servers, as an array of strings.",
  run(discovery) {
    const metadata = needed(discovery.resource, METADATA);
    const listed = arrayAt(metadata.document, "authorization_servers");
    const evidence = shown(
      discovery,
      metadata,
      '.authorization_servers | type == "array" and length > 0',
    );
    if (listed.some(webUrl)) return held(`The metadata lists ${brief(listed)}.`, evidence);
    return broken(
      `The metadata's authorization_servers is ${brief(metadata.document.authorization_servers)}, not a list of URLs.`,
      {
        ...evidence,
        path: ".authorization_servers",
      },
    );
  },
});

export const challengeScope = atTheGate({
  id: "auth/challenge-scope",
  title: "The challenge names the scope that is needed",
  headline: "The challenge does not name the scope that is needed",
  clause: discoveryClauses.challengeScope,
  explainedBy: ["auth/challenge", "auth/challenge-untouched", "auth/status-401"],
  fix: 'Add scope="…" to the challenge, or clients will ask the user for every scope in scopes_supported.',
  run({ gate, resource, dated }) {
    const scope = challengeParam(gate.headers, "scope");
    if (scope !== undefined) return held(`The challenge asks for ${brief(scope)}.`);
    if (arrayAt(needed(resource, METADATA).document, "scopes_supported").length === 0)
      return skipped("The server lists no scopes.");
    return broken("The server lists scopes, but its challenge does not say which are needed.", {
      answer: gate,
      // Older revisions do not ask for it.
      atMost: dated ? undefined : "advisory",
    });
  },
});

export const noOfflineAccess = atTheGate({
  id: "auth/no-offline-access",
  title: "offline_access is not the resource's scope",
  headline: "offline_access is given as a scope of the resource",
  clause: discoveryClauses.noOfflineAccess,
  fix: "Leave offline_access out of the challenge and of scopes_supported. A client asks for it by itself.",
  run({ gate, resource }) {
    const marks = ["offline_access"];
    if (challengeParam(gate.headers, "scope")?.split(" ").includes("offline_access")) {
      return broken("The challenge asks for offline_access.", { answer: gate, marks });
    }
    const { document, steps } = needed(resource, METADATA);
    return arrayAt(document, "scopes_supported").includes("offline_access")
      ? broken("The metadata lists offline_access among the resource's scopes.", {
          trial: steps,
          marks,
        })
      : held("Neither the challenge nor the metadata has offline_access.");
  },
});
