// An official TypeScript SDK client that logs in and lists the tools. Its browser follows redirects.
// Usage: logs-in.js <1|2> <url>
import { once } from "node:events";
import { createServer } from "node:http";

const [sdk, url] = process.argv.slice(2);
const parts = sdk === "1" ? ["sdk/client/index.js", "sdk/client/streamableHttp.js"] : ["client"];
const modules = await Promise.all(parts.map((part) => import(`@modelcontextprotocol/${part}`)));
const { Client, StreamableHTTPClientTransport } = Object.assign({}, ...modules);

const listener = createServer((_, response) => response.end()).listen(0, "127.0.0.1");
await once(listener, "listening");
const redirectUrl = `http://127.0.0.1:${listener.address().port}/callback`;
const saved = {};
const authProvider = {
  redirectUrl,
  clientMetadata: {
    client_name: "logs-in",
    application_type: "native",
    redirect_uris: [redirectUrl],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
  },
  state: () => "some-state",
  redirectToAuthorization: async (address) =>
    void (saved.callback = new URL((await fetch(address)).url)),
};
for (const name of ["clientInformation", "tokens", "codeVerifier", "discoveryState"]) {
  authProvider[name] = () => saved[name];
  authProvider[`save${name[0].toUpperCase()}${name.slice(1)}`] = (value) =>
    void (saved[name] = value);
}

const transport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
const client = () => new Client({ name: `typescript-sdk-${sdk}`, version: "1.0.0" });
const first = transport();
await client()
  .connect(first)
  .catch((error) => saved.callback ?? Promise.reject(error));
const { searchParams } = saved.callback;
await first.finishAuth(sdk === "1" ? searchParams.get("code") : searchParams);
const session = client();
await session.connect(transport());
console.log(JSON.stringify((await session.listTools()).tools.map(({ name }) => name)));
await session.close();
listener.close().closeAllConnections();
