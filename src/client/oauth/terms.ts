/** From what a server publishes to where and for what we log in. Unsafe terms are refused. */
import { challengeParam } from "../../wire/challenge.ts";
import type { Header } from "../../wire/headers.ts";
import { arrayAt, brief, stringAt, type JsonObject } from "../../wire/json.ts";
import { scopesIn } from "../../wire/scopes.ts";
import { covers, webUrl } from "../../wire/well-known.ts";
import type { Issuer, Published } from "./discovery.ts";
import type { Fetched } from "./documents.ts";
import { LoginFailure, TELL_THE_OWNER } from "./failure.ts";

export type ServerMetadata = JsonObject & { issuer: string };

export interface LoginTerms {
  /** The authorization server's metadata. */
  server: ServerMetadata;
  /** The value of the `resource` parameter. */
  resource: string;
  /** Those that the challenge names, or else those that the resource lists. */
  scopes: string[];
}

type Step = "resource-metadata" | "server-metadata";

function unusable(step: Step, { kind, steps }: Fetched, why: string): LoginFailure {
  const exchange = steps.at(-1);
  return kind === "unknown"
    ? new LoginFailure(step, why, { exchange, next: "Check that the address can be reached." })
    : new LoginFailure(step, why, { exchange, party: "server", next: TELL_THE_OWNER });
}

/** `wanted` picks one of several authorization servers. Otherwise the first that works is taken. */
export function termsOf(published: Published, challenge: Header[], wanted?: string): LoginTerms {
  const resource = resourceOf(published);
  const challenged = scopesIn(challengeParam(challenge, "scope"));
  const described = published.resource.kind === "found" ? published.resource.document : undefined;
  const listed = arrayAt(described, "scopes_supported").flatMap(scopesIn);
  const scopes = challenged.length > 0 ? challenged : listed;

  const failures: LoginFailure[] = [];
  for (const issuer of published.issuers) {
    try {
      const server = serverOf(issuer, published.endpoint);
      if (wanted === undefined || isSameIssuer(server.issuer, wanted)) {
        return { server, resource, scopes };
      }
    } catch (error) {
      if (!(error instanceof LoginFailure)) throw error;
      failures.push(error);
    }
  }
  if (failures[0]) throw failures[0];
  if (published.issuers.length === 0) {
    const why = "The resource's metadata lists no authorization server.";
    throw unusable("resource-metadata", published.resource, why);
  }
  const names = published.issuers.map(({ name }) => name ?? published.endpoint.origin);
  throw new LoginFailure(
    "resource-metadata",
    `The server lists the authorization servers ${brief(names, 200)}, and not ${brief(wanted, 120)}.`,
    {
      party: "client",
      next: "Give --issuer one of those, and a --client-id that is registered there, if you use one.",
    },
  );
}

function resourceOf({ resource, pointer, endpoint }: Published): string {
  if (resource.kind !== "found") {
    // A server of 2025-03-26 has no such metadata.
    if (pointer === undefined && resource.kind === "absent") {
      return endpoint.origin + endpoint.pathname.replace(/^\/$/, "");
    }
    throw unusable("resource-metadata", resource, `${brief(resource.url, 120)} ${resource.why}.`);
  }
  const named = stringAt(resource.document, "resource");
  const url = webUrl(named);
  if (named && url && !url.hash && covers(url, endpoint)) return named;
  const why = `The metadata names the resource ${brief(named, 120)}, which is not this server, so a token would be for another one.`;
  throw unusable("resource-metadata", resource, why);
}

/** An issuer without a path is often written both with and without its slash. */
export function isSameIssuer(a: string, b: string): boolean {
  const bare = (issuer: string) => issuer.replace(/^(\w+:\/\/[^/]+)\/$/, "$1");
  return bare(a) === bare(b);
}

function serverOf({ name, metadata }: Issuer, { origin }: URL): ServerMetadata {
  if (metadata.kind === "absent" && name === undefined) {
    // The default endpoints of 2025-03-26, which requires PKCE of everyone.
    return {
      issuer: origin,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: `${origin}/token`,
      registration_endpoint: `${origin}/register`,
      code_challenge_methods_supported: ["S256"],
    };
  }
  if (metadata.kind !== "found") {
    const why = `${brief(name ?? origin, 120)} gives no metadata: ${metadata.url} ${metadata.why}.`;
    throw unusable("server-metadata", metadata, why);
  }
  const issuer = stringAt(metadata.document, "issuer");
  if (issuer && (name === undefined || isSameIssuer(issuer, name))) {
    return { ...metadata.document, issuer };
  }
  const why = `The metadata of ${brief(name ?? origin, 120)} has the issuer ${brief(issuer, 120)}, so it may not be used.`;
  throw unusable("server-metadata", metadata, why);
}
