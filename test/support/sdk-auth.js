// The official SDK's own authorization router and bearer middleware, in front of an SDK server.
import { once } from "node:events";
import { InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import {
  getOAuthProtectedResourceMetadataUrl,
  mcpAuthRouter,
} from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { onTestFinished } from "vitest";

export const TOKEN = "a-token-for-this-test";

function providerThat(refusal) {
  const clients = new Map();
  return {
    clientsStore: {
      getClient: (id) => clients.get(id),
      registerClient: (client) => (clients.set(client.client_id, client), client),
    },
    authorize(client, { redirectUri, codeChallenge, state }, response) {
      client.challenge = codeChallenge;
      const answer = new URLSearchParams({ code: "one-time-code", ...(state && { state }) });
      response.redirect(`${redirectUri}?${answer}`);
    },
    challengeForAuthorizationCode: (client) => client.challenge,
    exchangeAuthorizationCode: () => ({ access_token: TOKEN, token_type: "Bearer" }),
    verifyAccessToken(token) {
      if (token !== TOKEN) throw new refusal("Unknown token.");
      return { token, clientId: "test", scopes: ["read"], expiresAt: Date.now() / 1000 + 600 };
    },
  };
}

/** Returns the MCP endpoint's URL. `publicOrigin` is that of a proxy in front of it. */
export async function startSdkAuthServer({
  refusal = InvalidTokenError,
  provider = providerThat(refusal),
  publicOrigin,
} = {}) {
  const app = createMcpExpressApp();
  const listener = app.listen(0, "127.0.0.1");
  onTestFinished(() => void listener.close().closeAllConnections());
  await once(listener, "listening");
  const url = `http://127.0.0.1:${listener.address().port}/mcp`;
  const resourceServerUrl = new URL("/mcp", (await publicOrigin?.(url)) ?? url);

  const issuerUrl = new URL(resourceServerUrl.origin);
  app.use(mcpAuthRouter({ provider, issuerUrl, resourceServerUrl, scopesSupported: ["read"] }));
  const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(resourceServerUrl);
  const guard = requireBearerAuth({
    verifier: provider,
    requiredScopes: ["read"],
    resourceMetadataUrl,
  });
  app.all("/mcp", guard, async (request, response) => {
    const server = new McpServer({ name: "guarded", version: "1.0.0" });
    server.registerTool("hello", { description: "Greets." }, () => ({ content: [] }));
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
    await server.connect(transport);
    await transport.handleRequest(request, response, request.body);
  });
  return url;
}
