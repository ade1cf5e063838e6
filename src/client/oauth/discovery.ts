/** Follows a server's challenge to its metadata, and on to that of its authorization servers. */
import { challengeParam } from "../../wire/challenge.ts";
import type { Header } from "../../wire/headers.ts";
import { arrayAt } from "../../wire/json.ts";
import { resourceMetadataUrls, serverMetadataUrls, webUrl } from "../../wire/well-known.ts";
import type { Answer } from "../answer.ts";
import type { Session } from "../session.ts";
import type { Documents, Fetched } from "./documents.ts";

const MAX_ISSUERS = 3;

export interface Issuer {
  /** As the resource's metadata lists it. Undefined for the MCP server's own origin. */
  name: string | undefined;
  metadata: Fetched;
}

export interface Published {
  endpoint: URL;
  /** The challenge's `resource_metadata`. */
  pointer: string | undefined;
  resource: Fetched;
  issuers: Issuer[];
  /** It shows some part of OAuth discovery. One that shows none may use plain keys, as it is free to. */
  usesOAuth: boolean;
  documents: Documents;
}

/** Greets, and goes as far as a list. Returns the last answer. */
export async function firstList(session: Session): Promise<Answer> {
  const greeting = session.greeting ?? (await session.greet());
  if (!session.ready) return greeting;
  // Some servers shake hands with anyone, and guard only what they offer.
  const offered = ["tools", "resources", "prompts"].find((name) => session.capabilities[name]);
  return session.request(offered ? `${offered}/list` : session.usual);
}

/** With `ownOrigin`, the server is taken for its own authorization server, as in 2025-03-26. */
export async function discoverOAuth(
  documents: Documents,
  endpoint: URL,
  challenge: Header[],
  ownOrigin = false,
): Promise<Published> {
  const pointer = challengeParam(challenge, "resource_metadata");
  const resource = await documents.first(
    pointer === undefined ? resourceMetadataUrls(endpoint) : [pointer],
  );
  const described = resource.kind === "found" ? resource.document : undefined;
  const names =
    described && !ownOrigin
      ? arrayAt(described, "authorization_servers").slice(0, MAX_ISSUERS)
      : [undefined];
  const issuers: Issuer[] = [];
  for (const name of names) {
    const url = name === undefined ? new URL(endpoint.origin) : webUrl(name);
    if (!url) continue;
    const metadata = await documents.first(serverMetadataUrls(url));
    issuers.push({ name: name as string | undefined, metadata });
  }
  // A site that answers every path with some JSON has not thereby published metadata.
  const usesOAuth =
    pointer !== undefined ||
    (described?.resource ?? described?.authorization_servers) !== undefined ||
    issuers.some(({ metadata }) => metadata.kind === "found" && metadata.document.token_endpoint);
  return { endpoint, pointer, resource, issuers, usesOAuth, documents };
}
