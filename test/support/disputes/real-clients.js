// Published clients, used as a host uses them: connect, list the tools, make the calls, and close.
import { join } from "node:path";
import { createMCPClient } from "@ai-sdk/mcp";
import * as two from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { PYTHON_CLIENT, runClient } from "../clients/index.js";
import { root, scratch } from "../command.js";

const INFO = { name: "host", version: "1.0.0" };
const PRICE = [["price", { item: "tea" }]];

/** A call that fails does not keep the later ones from being made. Throws if any failed. */
async function callEach(calls, call) {
  const failures = [];
  for (const [name, args] of calls) {
    const result = await call(name, args).catch((error) => ({ isError: true, error }));
    if (result.isError) failures.push(result.error ?? new Error(`${name} failed`));
  }
  if (failures.length > 0) throw failures[0];
}

const official =
  (make, transportTo, passesSchema) =>
  async (url, { calls = PRICE, timeout, progress } = {}) => {
    const client = make();
    const options = { timeout, ...(progress && { onprogress() {}, resetTimeoutOnProgress: true }) };
    const rest = passesSchema ? [undefined, options] : [options];
    try {
      await client.connect(transportTo(new URL(url)));
      await client.listTools();
      await callEach(calls, (name, args) => client.callTool({ name, arguments: args }, ...rest));
    } finally {
      await client.close();
    }
  };

const one = (transportTo) => official(() => new Client(INFO), transportTo, true);
const second = (options) =>
  official(
    () => new two.Client(INFO, options),
    (url) => new two.StreamableHTTPClientTransport(url),
  );

const aiSdk =
  (type) =>
  async (url, { calls = PRICE } = {}) => {
    const client = await createMCPClient({ transport: { type, url } });
    try {
      const tools = await client.tools();
      await callEach(calls, (name, args) => tools[name].execute(args, { messages: [] }));
    } finally {
      await client.close();
    }
  };

const throughMcpRemote = (url) =>
  new StdioClientTransport({
    command: process.execPath,
    args: [join(root, "node_modules/mcp-remote/dist/proxy.js"), url.href],
    env: { MCP_REMOTE_CONFIG_DIR: scratch() },
    stderr: "ignore",
  });

export const CLIENTS = {
  "TypeScript 1.x": one((url) => new StreamableHTTPClientTransport(url)),
  "TypeScript 1.x on HTTP+SSE": one((url) => new SSEClientTransport(url)),
  "TypeScript 2.x": second({}),
  "TypeScript 2.x, auto": second({ versionNegotiation: { mode: "auto" } }),
  "AI SDK": aiSdk("http"),
  "AI SDK on HTTP+SSE": aiSdk("sse"),
  "mcp-remote": one(throughMcpRemote),
  Python: (url, { calls: [[name, args]] = PRICE } = {}) =>
    runClient(PYTHON_CLIENT, url, name, args),
};
