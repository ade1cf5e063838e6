/** Where OAuth keeps its metadata, and when two URLs name the same resource. */

export const RESOURCE_METADATA = "/.well-known/oauth-protected-resource";
export const OAUTH_METADATA = "/.well-known/oauth-authorization-server";
export const OPENID_METADATA = "/.well-known/openid-configuration";

const pathOf = ({ pathname }: URL) => pathname.replace(/\/$/, "");

/** An absolute http or https URL. */
export function webUrl(value: unknown): URL | undefined {
  return typeof value === "string" && /^https?:\/\//i.test(value) && URL.canParse(value)
    ? new URL(value)
    : undefined;
}

/** In the order in which a client tries them. */
export function resourceMetadataUrls(endpoint: URL): string[] {
  return [...new Set([RESOURCE_METADATA + pathOf(endpoint), RESOURCE_METADATA])].map(
    (path) => endpoint.origin + path,
  );
}

/** In the order in which a client tries them. */
export function serverMetadataUrls(issuer: URL): string[] {
  const path = pathOf(issuer);
  return [...new Set([OAUTH_METADATA + path, OPENID_METADATA + path, path + OPENID_METADATA])].map(
    (each) => issuer.origin + each,
  );
}

export const isOpenId = (url: string) => url.includes(OPENID_METADATA);
export const isResourceMetadata = (url: string) => url.includes(RESOURCE_METADATA);
export const isServerMetadata = (url: string) => url.includes(OAUTH_METADATA) || isOpenId(url);

/** Whether a resource's identifier is the endpoint, or a part of the site that holds it. */
export function covers(resource: URL, endpoint: URL): boolean {
  return (
    resource.origin === endpoint.origin && `${pathOf(endpoint)}/`.startsWith(`${pathOf(resource)}/`)
  );
}
