// A protected MCP server whose authorization server is on another origin, shows a login page, names
// itself in the callback, and compares every URL exactly.
import { createHash, randomUUID } from "node:crypto";
import { gzipSync } from "node:zlib";
import { onTestFinished } from "vitest";
import { listen } from "../../src/server/listen.ts";
import { fixedServer } from "./fixed-server.js";

/** `secrets` collects what must never reach a capture. `refuse` is an error for the token request. */
export async function startSeparateIssuer({ refuse, asForm } = {}) {
  const [secrets, seen, clients, grants, tokens] = [[], [], new Map(), new Map(), new Set()];
  const secret = () => (secrets.push(randomUUID()), secrets.at(-1));
  const json = (response, status, body) =>
    void response
      .writeHead(status, { "Content-Type": "application/json", "Cache-Control": "no-store" })
      .end(JSON.stringify(body));

  const issuer = await listen(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, issuer.url);
    const body = Buffer.concat(await request.toArray()).toString();
    seen.push({ pathname, headers: request.headers });
    if (pathname === "/.well-known/oauth-authorization-server") {
      const metadata = {
        issuer: issuer.url,
        authorization_endpoint: `${issuer.url}/oauth/authorize`,
        token_endpoint: `${issuer.url}/oauth/token`,
        registration_endpoint: `${issuer.url}/oauth/register`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
        token_endpoint_auth_methods_supported: ["client_secret_post"],
        authorization_response_iss_parameter_supported: true,
      };
      const headers = { "Content-Type": "application/json", "Content-Encoding": "gzip" };
      return void response.writeHead(200, headers).end(gzipSync(JSON.stringify(metadata)));
    }
    if (pathname === "/oauth/register") {
      const issued = {
        client_id: randomUUID(),
        client_secret: secret(),
        client_secret_expires_at: 0,
      };
      const client = {
        ...JSON.parse(body),
        ...issued,
        token_endpoint_auth_method: "client_secret_post",
      };
      clients.set(client.client_id, client);
      return json(response, 201, client);
    }
    if (pathname === "/oauth/authorize")
      return void response.writeHead(303, { Location: `/sign-in?${query}` }).end();
    if (pathname === "/sign-in") {
      const asked = Object.fromEntries(query);
      const isKnown = clients.get(asked.client_id)?.redirect_uris.includes(asked.redirect_uri);
      if (!isKnown || asked.resource !== url)
        return json(response, 400, { error: "invalid_request" });
      const answer = {
        code: secret(),
        ...(asked.state && { state: asked.state }),
        iss: issuer.url,
      };
      grants.set(answer.code, asked);
      return void response
        .writeHead(302, { Location: `${asked.redirect_uri}?${new URLSearchParams(answer)}` })
        .end();
    }
    if (pathname !== "/oauth/token") return json(response, 404, {});
    const form = Object.fromEntries(new URLSearchParams(body));
    const grant = grants.get(form.code);
    secrets.push(form.code_verifier);
    const challenge = createHash("sha256").update(`${form.code_verifier}`).digest("base64url");
    const fits = grant?.code_challenge === challenge && grant.redirect_uri === form.redirect_uri;
    const error =
      refuse ?? (!fits ? "invalid_grant" : form.resource !== url ? "invalid_target" : undefined);
    if (error) return json(response, 400, { error });
    const issued = {
      access_token: secret(),
      refresh_token: secret(),
      token_type: "Bearer",
      expires_in: 3600,
    };
    tokens.add(`Bearer ${issued.access_token}`);
    if (!asForm) return json(response, 200, issued);
    response.setHeader("Content-Type", "application/x-www-form-urlencoded");
    response.end(`${new URLSearchParams(issued)}`);
  });

  const inner = await fixedServer();
  const resource = await listen(async (request, response) => {
    const metadataPath = "/.well-known/oauth-protected-resource/mcp";
    if (request.url === metadataPath)
      return json(response, 200, { resource: url, authorization_servers: [issuer.url] });
    if (request.url !== "/mcp") return json(response, 404, {});
    if (tokens.has(request.headers.authorization)) return inner.handle(request, response);
    response.setHeader(
      "WWW-Authenticate",
      `Bearer resource_metadata="${resource.url}${metadataPath}"`,
    );
    json(response, 401, { error: "invalid_token" });
  });
  const url = `${resource.url}/mcp`;
  onTestFinished(() => Promise.all([issuer.close(), resource.close()]));
  return { url, issuerUrl: issuer.url, secrets, seen };
}
