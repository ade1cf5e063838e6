// An SDK server whose authorization server is oidc-provider, with that package's own login and
// consent pages. It needs Node 22, and prints the MCP endpoint's URL.
import { once } from "node:events";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import Provider from "oidc-provider";

// The package prints its notices to stdout, where the URL has to come first.
console.info = console.error;

async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return [server, `http://127.0.0.1:${server.address().port}`];
}
const [[login, issuer], [mcp, origin]] = await Promise.all([listen(), listen()]);
const resource = `${origin}/mcp`;
const metadataPath = "/.well-known/oauth-protected-resource/mcp";

const provider = new Provider(issuer, {
  clients: [
    {
      client_id: "ci",
      client_secret: "a-secret-for-ci",
      grant_types: ["client_credentials"],
      response_types: [],
      redirect_uris: [],
    },
  ],
  features: {
    registration: { enabled: true },
    revocation: { enabled: true },
    clientCredentials: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: (_, audience) => ({ scope: "read", audience }),
    },
  },
});
login.on("request", provider.callback());

mcp.on("request", async (request, response) => {
  if (request.url === metadataPath) {
    const metadata = { resource, authorization_servers: [issuer], scopes_supported: ["read"] };
    response.setHeader("Content-Type", "application/json");
    return response.end(JSON.stringify(metadata));
  }
  if (!request.url.startsWith("/mcp")) return response.writeHead(404).end();
  const sent = /^Bearer (.+)/.exec(request.headers.authorization)?.[1] ?? "";
  const token =
    (await provider.AccessToken.find(sent)) ?? (await provider.ClientCredentials.find(sent));
  if (token?.aud !== resource) {
    const challenge = `Bearer resource_metadata="${origin}${metadataPath}", scope="read"`;
    return response.writeHead(401, { "WWW-Authenticate": challenge }).end();
  }
  const server = new McpServer({ name: "guarded", version: "1.0.0" });
  server.registerTool("hello", { description: "Greets." }, () => ({ content: [] }));
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
  await server.connect(transport);
  await transport.handleRequest(request, response);
});
console.log(resource);
