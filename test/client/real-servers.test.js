// call, watch and check --streams against the official SDKs' servers.
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { Caller } from "../../src/client/call/caller.ts";
import { Watcher } from "../../src/client/watch/watcher.ts";
import { listen } from "../../src/server/listen.ts";
import { listening, witness } from "../support/command.js";
import { cutterFor } from "../support/cutter.js";
import { SERVERS } from "../support/servers/index.js";

const soon = (check) => vi.waitFor(check, 60_000);
const urlOf = async ([program, ...args]) => (await listening(program, args)).url;

function watching(url, uri) {
  const events = [];
  const watcher = new Watcher(
    { url },
    { resources: [uri], onEvent: (event) => events.push(event) },
  );
  void watcher.run();
  onTestFinished(() => watcher.stop());
  return (kind) => events.filter(({ event }) => event === kind);
}

test.each([
  ["sdk1", "http"],
  ["sdk2", "http"],
  ["sdk2", "stdio"],
])("call works with %s over %s", async (name, transport) => {
  const command = SERVERS[name](transport);
  const caller = new Caller(transport === "http" ? { url: await urlOf(command) } : { command });
  onTestFinished(() => caller.close());
  const { result } = await caller.call("find", { region: " Zürich", limit: 3 });
  expect(result.content[0].text).toBe("Nothing in  Zürich.");
});

test("watch follows an SDK 2.x server by notification, and across a cut", async () => {
  let count = 0;
  const handler = createMcpHandler(() => {
    const server = new McpServer(
      { name: "counter", version: "1" },
      { capabilities: { resources: { subscribe: true } } },
    );
    server.registerResource("count", "n://count", {}, ({ href }) => ({
      contents: [{ uri: href, text: `${count}` }],
    }));
    return server;
  });
  const listener = await listen(toNodeHandler(handler), { path: "/mcp" });
  onTestFinished(() => listener.close());
  const cutter = await cutterFor(listener.url);
  const of = watching(cutter.url, "n://count");
  await soon(() => expect(of("connected")).toMatchObject([{ revision: "2026-07-28" }]));
  count++;
  handler.notify.resourceUpdated("n://count");
  await soon(() => expect(of("change")).toMatchObject([{ via: "notification" }]));
  count++;
  cutter.cut();
  await soon(() =>
    expect(of("change")[1]).toMatchObject({ via: "re-read", contents: [{ text: "2" }] }),
  );
});

test("with server-everything, watch outlives a cut and a restart, and --streams finds its slow tool", async () => {
  const cutter = await cutterFor(await urlOf(SERVERS.everything("http")));
  const of = watching(cutter.url, "demo://resource/dynamic/text/1");
  await soon(() => expect(of("connected")).toHaveLength(1));
  cutter.cut();
  await soon(() => expect(of("connected")).toHaveLength(2));
  // This server answers 400, not 404, for a session that it does not know.
  cutter.target = await urlOf(SERVERS.everything("http"));
  cutter.cut();
  await soon(() => expect(of("connected")[2]).toMatchObject({ sameSession: false }));

  const { stdout } = await witness([
    "check",
    "--streams",
    "--format",
    "json",
    "--only",
    "streams/delivery",
    cutter.target,
  ]);
  const { results, calls } = JSON.parse(stdout);
  expect(results).toMatchObject([{ verdict: "pass" }]);
  expect(calls).toEqual([{ tool: "trigger-long-running-operation", times: 1 }]);
});
