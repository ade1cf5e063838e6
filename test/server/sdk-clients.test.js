// The demo, as the official TypeScript clients see it.
import * as v2 from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { SSEClientTransport } from "@modelcontextprotocol/sdk/client/sse.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import * as types from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startDemo } from "../../src/api/demo.ts";
import { bin } from "../support/command.js";

const info = { name: "test", version: "1" };
const capabilities = { elicitation: {} };
const postcode = () => ({ action: "accept", content: { postcode: "N1" } });
const stdio = { command: process.execPath, args: [bin, "demo", "serve", "--stdio"] };

async function urlOf(options) {
  const demo = await startDemo(options);
  onTestFinished(() => demo.close());
  return new URL(demo.url);
}

async function first(transport) {
  const client = new Client1(info, { capabilities });
  const updated = [];
  client.setRequestHandler(types.ElicitRequestSchema, postcode);
  client.setNotificationHandler(types.ResourceUpdatedNotificationSchema, ({ params }) => {
    updated.push(params.uri);
  });
  await client.connect(transport);
  onTestFinished(() => client.close());
  const call = (params, options) => client.callTool(params, undefined, options);
  return { client, updated, call, watch: (uri) => client.subscribeResource({ uri }) };
}

async function modern(transport) {
  const client = new v2.Client(info, { capabilities, versionNegotiation: { mode: "auto" } });
  const updated = [];
  client.setRequestHandler("elicitation/create", postcode);
  client.setNotificationHandler("notifications/resources/updated", ({ params }) => {
    updated.push(params.uri);
  });
  await client.connect(transport);
  onTestFinished(() => client.close());
  expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
  const call = (params, options) => client.callTool(params, options);
  return { client, updated, call, watch: (uri) => client.listen({ resourceSubscriptions: [uri] }) };
}

describe.each([
  ["1.x over HTTP", async () => first(new Http1(await urlOf()))],
  ["1.x in 2025-06-18", async () => first(new Http1(await urlOf({ revision: "2025-06-18" })))],
  ["1.x over HTTP+SSE", async () => first(new SSEClientTransport(new URL("/sse", await urlOf())))],
  ["1.x on stdio", () => first(new Stdio1(stdio))],
  ["2.x over HTTP", async () => modern(new v2.StreamableHTTPClientTransport(await urlOf()))],
  ["2.x on stdio", () => modern(new Stdio2(stdio))],
])("SDK %s", (_name, connect) => {
  test("uses every feature", async () => {
    const { client, call, watch, updated } = await connect();
    const text = async (name, args) => (await call({ name, arguments: args })).content[0].text;

    const tools = [];
    let cursor;
    do {
      const page = await client.listTools(cursor ? { cursor } : undefined);
      tools.push(...page.tools);
      cursor = page.nextCursor;
    } while (cursor);
    expect(tools).toHaveLength(8);

    const order = await call({ name: "get_order", arguments: { order_id: "A-1001" } });
    expect(order.structuredContent).toMatchObject({ item: "Desk lamp" });
    expect(await text("search_orders", { region: "東京", limit: 4, open: true })).toContain("🫖");
    expect(await text("quote_delivery", {})).toContain("N1");

    const steps = [];
    await call(
      { name: "export_orders", arguments: { steps: 3, duration_ms: 300 } },
      { onprogress: ({ progress }) => steps.push(progress) },
    );
    // The SDK drops a notification that it reads together with the response.
    expect(steps).toEqual([1, 2, 3].slice(0, Math.max(1, steps.length)));

    const read = await client.readResource({ uri: "orders://order/A-1003" });
    expect(read.contents[0].text).toContain("Notebook");
    await expect(client.readResource({ uri: "orders://order/none" })).rejects.toThrow(/not found/i);
    expect((await client.getPrompt({ name: "explain_policy" })).messages).toHaveLength(2);
    const { completion } = await client.complete({
      ref: { type: "ref/prompt", name: "daily_report" },
      argument: { name: "region", value: "eu" },
    });
    expect(completion.values).toEqual(["eu-west"]);

    await watch("orders://holds");
    const hold = { order_id: "A-1001", idempotency_key: "k" };
    expect(await text("place_hold", hold)).toBe(await text("place_hold", hold));
    expect(JSON.parse(await text("list_holds", {}))).toHaveLength(1);
    await vi.waitFor(() => expect(updated).toEqual(["orders://holds"]), 10_000);
  });
});
