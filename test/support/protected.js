/** The demo behind an authorization server whose settings a test chooses. */
import { onTestFinished } from "vitest";
import { startDemo } from "../../src/api/demo.ts";
import { protectedResource } from "../../src/server/oauth/resource.ts";
import { AuthorizationServer } from "../../src/server/oauth/server.ts";

/** `seen` gets every request. `layers` wrap the authorization server and the resource. */
export async function startProtected(settings = {}, { layers = [], resource, ...demo } = {}) {
  const issuer = new AuthorizationServer({ scopes: ["read", "write"], ...settings });
  const guard = protectedResource({
    issuerFor: (request) => issuer.issuerFor(request),
    introspect: (token) => issuer.introspect(token),
    scopes: ["read"],
    scopesFor: () => ["read"],
    ...resource,
  });
  const seen = [];
  const log = { http: (request, next) => (seen.push(request), next(request)) };
  const { url, close } = await startDemo({ ...demo, modules: [log, ...layers, issuer, guard] });
  onTestFinished(close);
  return { url, issuer, seen };
}
