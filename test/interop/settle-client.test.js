// Published clients on trial, unedited: on each transport, and in both eras.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { listen } from "../../src/server/listen.ts";
import { settle } from "../../src/settle/load.ts";
import { NODE_CLIENTS, PYTHON_CLIENT } from "../support/clients/index.js";
import { root, scratch } from "../support/command.js";
import { fixedServer, toolsOf } from "../support/fixed-server.js";

const calling = (client, ...target) => [...client, "tool_0", "{}", ...target];
const aiSdk = (type) => [
  process.execPath,
  join(root, "test/support/clients/ai-sdk-lists.js"),
  type,
  "{url}",
];
const listing = (result) => ({ results: { "tools/list": { tools: toolsOf(2), ...result } } });
const http = (options) => async () => ({ url: (await fixedServer(options)).url });
const withTool = (more) => [toolsOf(1)[0], { ...toolsOf(2)[1], ...more }];
const remoteRef = { type: "object", properties: { a: { $ref: "https://schemas.example/a.json" } } };

/** The HTTP+SSE transport, with a null cursor. */
async function oldTransport() {
  let stream;
  const { url, close } = await listen(
    async (request, response) => {
      if (request.method === "GET") {
        stream = response.writeHead(200, { "Content-Type": "text/event-stream" });
        return void stream.write("event: endpoint\ndata: /inbox?session=1\n\n");
      }
      const { id, method } = JSON.parse(Buffer.concat(await request.toArray()));
      const opening = {
        protocolVersion: "2024-11-05",
        capabilities: { tools: {} },
        serverInfo: { name: "old", version: "1" },
      };
      const result = method === "initialize" ? opening : { tools: toolsOf(2), nextCursor: null };
      response.writeHead(202).end("Accepted");
      if (id !== undefined)
        stream.write(`event: message\ndata: ${JSON.stringify({ jsonrpc: "2.0", id, result })}\n\n`);
    },
    { path: "/sse" },
  );
  onTestFinished(close);
  return { url };
}

/** A stdio server whose second tool has no input schema. */
function stdio() {
  const file = join(scratch(), "server.mjs");
  const results = {
    initialize: {
      protocolVersion: "2025-11-25",
      capabilities: { tools: {} },
      serverInfo: { name: "piped", version: "1" },
    },
    "tools/list": { tools: withTool({ inputSchema: undefined }) },
  };
  writeFileSync(
    file,
    `import { createInterface } from "node:readline";
    for await (const line of createInterface(process.stdin)) {
      const { id, method } = JSON.parse(line);
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: ${JSON.stringify(results)}[method] }));
    }`,
  );
  return { command: [process.execPath, file] };
}

const MODERN = { resultType: "complete", ttlMs: 0, cacheScope: "private" };
const modern = http({
  results: {
    "server/discover": {
      ...MODERN,
      supportedVersions: ["2026-07-28"],
      capabilities: { tools: {} },
    },
    "tools/list": { ...MODERN, tools: withTool({ annotations: { readOnlyHint: "yes" } }) },
  },
});
const [V1, V2, AUTO] = Object.values(NODE_CLIENTS);
const REMOTE = join(root, "node_modules/.bin/mcp-remote");

test.for([
  [
    "TypeScript 1.x, on a schema that it cannot compile",
    calling(V1, "{url}"),
    http({ tools: withTool({ outputSchema: remoteRef }) }),
    "client",
    /\$ref.*tool_1/,
  ],
  [
    "TypeScript 2.x, on stdio",
    calling(V2, "{command}"),
    stdio,
    "server",
    /no \.result\.tools\[1\]\.inputSchema/,
  ],
  [
    "TypeScript 2.x, in 2026-07-28",
    calling(AUTO, "{url}"),
    modern,
    "server",
    /"readOnlyHint": "yes"/,
  ],
  [
    "Python",
    calling(PYTHON_CLIENT, "{url}"),
    http({ tools: withTool({ description: 7 }) }),
    "server",
    /"description": 7/,
  ],
  [
    "@ai-sdk/mcp",
    aiSdk("http"),
    http(listing({ nextCursor: null })),
    "server",
    /"nextCursor": null/,
  ],
  ["@ai-sdk/mcp, on HTTP+SSE", aiSdk("sse"), oldTransport, "server", /"nextCursor": null/],
  [
    "mcp-remote",
    calling(V1, "env", "MCP_REMOTE_CONFIG_DIR=$DIR", REMOTE, "{url}"),
    http(listing({ nextCursor: null })),
    "server",
    /"nextCursor": null/,
  ],
])("%s", { timeout: 290_000 }, async ([, words, server, party, cause]) => {
  const client = words.map((word) => word.replace("$DIR", scratch));
  const { settlement } = await settle(undefined, {
    client,
    against: await server(),
    repeat: 1,
    timeoutMs: 30_000,
  });
  expect(settlement.differences.map(({ description }) => description)).toEqual([
    expect.stringMatching(cause),
  ]);
  expect(settlement.party).toBe(party);
});
