// Long sessions between the official SDKs' own parts, in which judge must accuse no one falsely.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import * as next from "@modelcontextprotocol/client";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";
import { createServer as everything } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { expect, it, onTestFinished } from "vitest";
import { judge, readCapture, toHar } from "../../src/index.ts";
import { recordHttp } from "../../src/record/proxy.ts";
import { startDemo } from "../../src/api/demo.ts";
import { scratch } from "../support/command.js";
import { resultOf, verdicts } from "../support/demo.js";
import { startSdkAuthServer } from "../support/sdk-auth.js";

const info = { name: "sdk", version: "1.0.0" };

async function recorder(url) {
  const out = join(scratch(), "capture.jsonl");
  const proxy = await recordHttp({ url }, { out });
  /** Judges the capture, and a HAR file of it without our own extensions, as another tool would write it. */
  const reports = async () => {
    await proxy.close();
    const plain = (key, value) => (key.startsWith("_") ? undefined : value);
    writeFileSync(`${out}.har`, JSON.stringify(toHar(await readCapture(out)), plain));
    return Promise.all([judge(out), judge(`${out}.har`)]);
  };
  return { url: new URL(proxy.url), reports };
}

async function serveEverything() {
  const { server, cleanup } = everything();
  let transport;
  const listener = createServer(async (request, response) => {
    if (request.url === "/sse")
      return server.connect((transport = new SSEServerTransport("/message", response)));
    if (request.url.startsWith("/message")) return transport.handlePostMessage(request, response);
    if (!transport)
      await server.connect(
        (transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID })),
      );
    await transport.handleRequest(request, response);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => (cleanup(transport.sessionId), void listener.close().closeAllConnections()));
  await once(listener, "listening");
  return `http://127.0.0.1:${listener.address().port}`;
}

async function useEverything(transport) {
  const client = new Client(info, {
    capabilities: { roots: { listChanged: true }, sampling: {}, elicitation: {} },
  });
  client.setRequestHandler(types.ListRootsRequestSchema, () => ({
    roots: [{ uri: "file:///project" }],
  }));
  client.setRequestHandler(types.ElicitRequestSchema, () => ({ action: "decline" }));
  client.setRequestHandler(types.CreateMessageRequestSchema, () => ({
    role: "assistant",
    model: "m",
    content: { type: "text", text: "Yes." },
  }));
  await client.connect(transport);
  const call = (name, args, options) =>
    client.callTool({ name, arguments: args }, undefined, options);
  await client.listTools();
  const { resources } = await client.listResources();
  const giveUp = new AbortController();
  await Promise.all([
    client.ping(),
    client.listPrompts(),
    client.setLoggingLevel("debug"),
    client.readResource({ uri: resources[0].uri }),
    client.subscribeResource({ uri: resources[0].uri }),
    client.sendRootsListChanged(),
    call("trigger-sampling-request", { prompt: "Well?" }),
    call("trigger-elicitation-request", {}),
    call("trigger-long-running-operation", { duration: 0.2, steps: 2 }, { onprogress() {} }),
    call(
      "trigger-long-running-operation",
      { duration: 1, steps: 5 },
      { signal: giveUp.signal, onprogress: () => giveUp.abort() },
    ).catch(() => {}),
    (async () => {
      const task = client.experimental.tasks.callToolStream({
        name: "simulate-research-query",
        arguments: { topic: "python", ambiguous: true },
      });
      for await (const step of task) expect(step.type).not.toBe("error");
    })(),
  ]);
  await transport.terminateSession?.();
  await client.close();
}

/** Any failure, and anything at all against the client. */
const complaintsIn = (report) => verdicts(report).filter((line) => /^fail| client\//.test(line));

it.for([
  ["/mcp", StreamableHTTPClientTransport],
  ["/sse", SSEClientTransport],
])("SDK 1.x and server-everything at %s", { timeout: 60_000 }, async ([path, Transport]) => {
  const { url, reports } = await recorder((await serveEverything()) + path);
  await useEverything(new Transport(url));
  for (const report of await reports()) {
    // The SDK does leave the task out of its answer to an elicitation that names one.
    expect(complaintsIn(report)).toEqual(["fail client/task-related"]);
    expect(report.findings).toEqual([]);
    expect(resultOf(report, "tasks/related").verdict).toBe("pass");
  }
});

it("SDK 2.x in the modern era, with a round trip and mirrored arguments", async () => {
  const demo = await startDemo();
  onTestFinished(() => demo.close());
  const { url, reports } = await recorder(demo.url);
  const client = new next.Client(info, {
    capabilities: { elicitation: { form: {} } },
    versionNegotiation: { mode: "auto" },
  });
  client.setRequestHandler("elicitation/create", () => ({
    action: "accept",
    content: { postcode: "N1" },
  }));
  await client.connect(new next.StreamableHTTPClientTransport(url));
  await client.listTools();
  await client.callTool({ name: "quote_delivery", arguments: {} });
  await client.callTool({ name: "search_orders", arguments: { region: " é" } });
  await client.close();
  for (const report of await reports()) {
    expect(verdicts(report)).toEqual([]);
    for (const id of ["round-trip-retry", "param-headers"])
      expect(resultOf(report, `client/${id}`).verdict).toBe("pass");
  }
});

it("SDK 1.x logging in at the SDK's auth router", async () => {
  let proxy;
  await startSdkAuthServer({ publicOrigin: async (url) => (proxy = await recorder(url)).url });
  const kept = {};
  const keep = (name) => ({
    [name]: () => kept[name],
    [`save${name[0].toUpperCase()}${name.slice(1)}`]: (value) => (kept[name] = value),
  });
  const redirectUrl = "http://localhost:9/back";
  const authProvider = {
    ...keep("tokens"),
    ...keep("clientInformation"),
    ...keep("codeVerifier"),
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" },
    state: () => "a-state",
    redirectToAuthorization: (url) => fetch(url, { redirect: "manual" }),
  };
  const transport = () => new StreamableHTTPClientTransport(proxy.url, { authProvider });
  const first = transport();
  await expect(new Client(info).connect(first)).rejects.toThrow("Unauthorized");
  await first.finishAuth("one-time-code");
  const client = new Client(info);
  await client.connect(transport());
  await client.listTools();
  await client.close();
  const [report] = await proxy.reports();
  expect(complaintsIn(report)).toEqual([]);
  for (const id of ["pkce", "resource-parameter", "follows-challenge"])
    expect(resultOf(report, `client/${id}`).verdict, id).toBe("pass");
});
