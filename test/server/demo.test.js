// What the SDK clients never ask of the demo.
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { demoServer, startDemo } from "../../src/api/demo.ts";
import { ServerSession } from "../../src/server/kit/session.ts";
import { META } from "../../src/spec/names.ts";
import { readSse } from "../../src/wire/sse.ts";
import { witness, witnessListening } from "../support/command.js";

const _meta = { [META.version]: "2026-07-28", [META.clientCapabilities]: { elicitation: {} } };
const text = (message) => JSON.stringify({ jsonrpc: "2.0", ...message });
const initialize = (protocolVersion) => ({
  id: 0,
  method: "initialize",
  params: { protocolVersion, capabilities: {}, clientInfo: { name: "t", version: "1" } },
});

/** A demo with no transport. `send` resolves with the parsed response. */
function direct() {
  const { server } = demoServer();
  const route = { transport: "stdio", session: new ServerSession(), deliver() {} };
  const raw = async (line) => (await server.receive(line, route)).texts[0];
  return { raw, send: async (message) => JSON.parse(await raw(text(message))) };
}

test("a cut call goes on, and its stream resumes with only what was missed", async () => {
  const demo = await startDemo();
  onTestFinished(() => demo.close());
  const headers = { "content-type": "application/json" };
  const post = (message) => fetch(demo.url, { method: "POST", headers, body: text(message) });
  headers["mcp-session-id"] = (await post(initialize("2025-11-25"))).headers.get("mcp-session-id");
  const params = { name: "export_orders", arguments: { duration_ms: 300, steps: 3 } };
  const call = await post({
    id: 1,
    method: "tools/call",
    params: { ...params, _meta: { progressToken: 7 } },
  });
  const reader = call.body.getReader();
  const seen = readSse(Buffer.from((await reader.read()).value).toString());
  await reader.cancel();
  const resumed = await fetch(demo.url, {
    headers: { ...headers, "last-event-id": seen.at(-1).id },
  });
  const [priming, ...events] = [...seen, ...readSse(await resumed.text())];
  expect(priming.data).toBe("");
  expect(events.map(({ data }) => JSON.parse(data)).map((m) => m.params?.progress ?? m.id)).toEqual(
    [1, 2, 3, 1],
  );
});

test("batches are taken in 2025-03-26 alone", async () => {
  const batch = `[${text({ id: 1, method: "ping" })},${text({ method: "x" })},7]`;
  const answers = ["2025-03-26", "2025-06-18"].map(async (revision) => {
    const { send, raw } = direct();
    await send(initialize(revision));
    return JSON.parse(await raw(batch));
  });
  expect(await Promise.all(answers)).toMatchObject([
    [
      { id: 1, result: {} },
      { id: null, error: { code: -32600 } },
    ],
    { id: null, error: { code: -32600 } },
  ]);
});

test("an id beyond a double is echoed as it was spelt", async () => {
  const answer = await direct().raw('{"jsonrpc":"2.0","id":9007199254740993,"method":"ping"}');
  expect(answer).toContain('"id":9007199254740993,');
});

test("another process finishes a round trip, but not with a state that was altered or moved", async () => {
  const call = (more) =>
    direct().send({
      id: 1,
      method: "tools/call",
      params: { name: "quote_delivery", _meta, ...more },
    });
  const { requestState } = (await call()).result;
  const inputResponses = { postcode: { action: "accept", content: { postcode: "N1" } } };
  expect((await call({ requestState, inputResponses })).result.content[0].text).toContain("N1");
  expect((await call({ requestState })).result.resultType).toBe("input_required");
  expect((await call({ requestState: `A${requestState}`, inputResponses })).error.code).toBe(
    -32602,
  );
  expect((await call({ requestState, name: "list_holds" })).error.code).toBe(-32602);
});

test("no params make a method fail inside", async () => {
  const methods = [
    "tools/call",
    "tools/list",
    "prompts/get",
    "resources/read",
    "completion/complete",
  ];
  const names = fc.constantFrom("search_orders", "get_order", "daily_report", "orders://order/x");
  const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), names);
  const members = ["name", "uri", "arguments", "cursor", "ref", "argument", "requestState"];
  const params = fc.record(Object.fromEntries(members.map((m) => [m, value])), {
    requiredKeys: [],
  });
  const { send } = direct();
  const property = fc.asyncProperty(fc.constantFrom(...methods), params, async (method, given) => {
    const { id, result, error } = await send({ id: "x", method, params: { ...given, _meta } });
    expect([id, result ? -32602 : error.code]).toEqual(["x", -32602]);
  });
  await fc.assert(property, { seed: 2, numRuns: 500 });
});

test("at the end of its input, it answers what is under way and ends subscriptions", async () => {
  const slow = { name: "export_orders", arguments: { duration_ms: 50 }, _meta };
  const input = [
    text({ id: "s", method: "subscriptions/listen", params: { notifications: {}, _meta } }),
    text({ id: 2, method: "tools/call", params: slow }),
  ].join("\r\n");
  const { code, stdout } = await witness(["demo", "serve", "--stdio"], { input });
  const messages = stdout.trim().split("\n").map(JSON.parse);
  expect(messages.map(({ method, id }) => method ?? id)).toEqual([
    "notifications/subscriptions/acknowledged",
    "notifications/cancelled",
    "s",
    2,
  ]);
  expect(code).toBe(0);
});

test("demo serve prints its URL alone, and exits 0 on SIGTERM", async () => {
  const demo = await witnessListening(["demo", "serve", "--port", "0", "--revision", "2024-11-05"]);
  expect(demo.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/sse$/);
  expect(await demo.stop()).toMatchObject({ code: 0, stdout: `${demo.url}\n` });
});

test("an unknown fault is refused, with the nearest name", async () => {
  const { code, stderr } = await witness(["demo", "serve", "--fault", "header-name-case"]);
  expect(stderr).toMatch(/Did you mean .*http\/header-name-case.*demo faults/);
  expect(code).toBe(2);
  const listed = JSON.parse((await witness(["demo", "faults", "--format", "json"])).stdout);
  expect(listed.map(({ name }) => name)).toContain("http/header-name-case");
});
