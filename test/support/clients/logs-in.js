// An official TypeScript SDK client that logs in and lists the tools. Its browser follows redirects.
// Usage: logs-in.js <1|2|2-auto> <url>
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

authProvider.invalidateCredentials = (what) => {
  if (what !== "tokens") delete saved.clientInformation;
  delete saved.tokens;
};

/** The SDK leaves it to the program to check the state, finish the login and try again. */
async function withLogin(attempt, transport) {
  for (let logins = 0; ; logins++) {
    try {
      return await attempt();
    } catch (error) {
      const params = saved.callback?.searchParams;
      if (logins === 2 || params?.get("state") !== "some-state") throw error;
      delete saved.callback;
      await transport().finishAuth(sdk === "1" ? params.get("code") : params);
    }
  }
}

const options = sdk === "2-auto" ? { versionNegotiation: { mode: "auto" } } : {};
let [session, transport] = [];
function connect() {
  session = new Client({ name: `typescript-sdk-${sdk}`, version: "1.0.0" }, options);
  transport = new StreamableHTTPClientTransport(new URL(url), { authProvider });
  return session.connect(transport);
}
await withLogin(connect, () => transport);
const { tools } = await withLogin(
  () => session.listTools(),
  () => transport,
);
console.log(JSON.stringify(tools.map(({ name }) => name)));
await session.close();
listener.close().closeAllConnections();
