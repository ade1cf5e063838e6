import { join } from "node:path";
import { expect, test } from "vitest";
import { exitCodeOf, replay } from "../../src/index.ts";
import { listening, run } from "../support/command.js";
import { sdkOne, sdkOnOldTransport, sdkTwo } from "../support/disputes/deployments.js";
import { at, expectRuling, PAIRS, works } from "../support/disputes/pairs.js";
import { python } from "../support/outside.js";
import { behindNginx } from "../support/proxies.js";
import { SERVERS } from "../support/servers/index.js";

const [ONE, TWO, AUTO] = ["TypeScript 1.x", "TypeScript 2.x", "TypeScript 2.x, auto"];
const [AI, REMOTE, PYTHON] = ["AI SDK", "mcp-remote", "Python"];
const [ONE_SSE, AI_SSE] = ["TypeScript 1.x on HTTP+SSE", "AI SDK on HTTP+SSE"];

const nginx =
  (settings, start = sdkOne, prefix = "") =>
  async () => {
    const direct = await start();
    const url = new URL(await behindNginx(direct, settings));
    return { url: url.origin + prefix + url.pathname, direct };
  };
const unnamed = (deploy) => async () => ({ url: (await deploy()).url });
const STRIP = "location /shop/ { rewrite ^/shop(/.*) $1 last; }";

async function pythonServer() {
  const [program, ...args] = SERVERS.python("http", python);
  return (await listening(program, args)).url;
}

const ALL = {
  ...PAIRS,
  "SDK 1.x": works(at(sdkOne)),
  "SDK 2.x": works(at(sdkTwo)),
  "SDK 1.x behind nginx": works(nginx("")),
  "SDK 1.x on HTTP+SSE": works(at(sdkOnOldTransport)),
  "the Python SDK": { ...works(at(pythonServer)), job: { calls: [["find", { region: "north" }]] } },
  "nginx's limit on a body": {
    deploy: unnamed(nginx("client_max_body_size 2k;")),
    job: { calls: [["price", { item: "tea ".repeat(1000) }]] },
    kind: "error",
    check: "settle/body-limit",
    party: "intermediary",
    cause: /size limit of nginx.*client_max_body_size/,
  },
  "nginx's timeout": {
    deploy: nginx("proxy_read_timeout 1s;", () =>
      sdkOne({ transport: { enableJsonResponse: true } }),
    ),
    job: { calls: [["stocktake", {}]] },
    kind: "error",
    check: "settle/connection-kept",
    party: "intermediary",
    cause: /timeout in nginx.*proxy_read_timeout/,
  },
  "nginx's buffering": {
    deploy: nginx("proxy_ignore_headers X-Accel-Buffering;"),
    job: { calls: [["stocktake", {}]], timeout: 1800, progress: true },
    kind: "wait",
    check: "settle/stream-delivered",
    party: "intermediary",
    cause: /Buffering in nginx.*proxy_buffering off/,
  },
  "nginx's redirect": {
    deploy: unnamed(nginx("absolute_redirect off; if ($uri = /mcp) { return 301 /mcp/; }")),
    kind: "no-message",
    check: "settle/endpoint-reachable",
    party: "intermediary",
    cause: /redirects the MCP endpoint to \/mcp\//,
  },
  "nginx, which drops the session id": {
    deploy: nginx('proxy_set_header Mcp-Session-Id "";'),
    kind: "error",
    check: "settle/headers-forwarded",
    party: "intermediary",
    cause: /drops the Mcp-Session-Id/i,
  },
  "nginx, which keeps a prefix": {
    deploy: nginx("", sdkOne, "/shop"),
    kind: "no-message",
    party: "intermediary",
    cause: /does not route the path \/shop\/mcp/,
  },
  "nginx, under a prefix that the endpoint lacks": {
    deploy: nginx(
      `proxy_buffering off; if ($request_uri !~ ^/shop/) { return 404; } ${STRIP}`,
      sdkOnOldTransport,
      "/shop",
    ),
    kind: "no-message",
    party: "intermediary",
    cause: /lacks the prefix \/shop.*POST is accepted/,
  },
};

const ROWS = Object.entries({
  "SDK 1.x": [ONE, TWO, AUTO, AI, REMOTE, PYTHON],
  "SDK 2.x": [ONE, TWO, AUTO, AI, REMOTE, PYTHON],
  "SDK 1.x behind nginx": [ONE, AI],
  "SDK 1.x on HTTP+SSE": [ONE_SSE, AI_SSE, REMOTE],
  "the Python SDK": [AUTO, AI],
  "a header that middleware refuses": [ONE, PYTHON],
  "a header that middleware refuses on HTTP+SSE": [ONE_SSE],
  "a session header that is read in one spelling": [TWO, AI],
  "a null cursor": [ONE, AI],
  "a tool without an inputSchema": [ONE, TWO, PYTHON],
  "a handshake without a version, again and again": [ONE, AI],
  "a timeout that is shorter than the call": [ONE, TWO],
  "a tool that fails beyond ASCII": [ONE, AI, REMOTE],
  "an argument of the wrong type": [ONE, AUTO],
  "instances without affinity": [ONE, TWO],
  "a host that is not allowed": [AUTO, AI, PYTHON, REMOTE],
  "a wrong path": [ONE, AI],
  "a server on Streamable HTTP": [ONE_SSE, AI_SSE],
  "a server on HTTP+SSE": [ONE, AI],
  "nginx's limit on a body": [ONE, AI, PYTHON],
  "nginx's timeout": [ONE],
  "nginx's buffering": [ONE],
  "nginx's redirect": [ONE],
  "nginx, which drops the session id": [ONE, TWO],
  "nginx, which keeps a prefix": [TWO],
  "nginx, under a prefix that the endpoint lacks": [ONE_SSE],
}).flatMap(([name, clients]) => clients.map((client) => [client, name]));

test.for(ROWS)("%s with %s", { timeout: 90_000 }, ([client, name]) =>
  expectRuling(client, ALL[name]),
);

test.for([
  [ONE, "instances without affinity"],
  [ONE, "nginx's timeout"],
  [TWO, "nginx, which keeps a prefix"],
  [ONE_SSE, "nginx, under a prefix that the endpoint lacks"],
])("the bundle of %s with %s is red there, and green at the server", async ([client, name]) => {
  const { out, url, direct } = await expectRuling(client, ALL[name]);
  for (const [target, code] of [
    [url, 1],
    [direct, 0],
  ]) {
    expect(await run("sh", [join(out, "repro.sh"), target])).toMatchObject({ code });
    expect(exitCodeOf(await replay([out], { against: { url: target } }))).toBe(code);
  }
});
