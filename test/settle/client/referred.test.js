// What `settle --client` does where no part of an answer is the cause.
import { expect, test } from "vitest";
import { settle } from "../../../src/settle/load.ts";
import { plainHandler, respond, serving } from "../../support/plain-server.js";

const PRICE = {
  name: "price",
  inputSchema: { type: "object" },
  annotations: { readOnlyHint: true },
};
const CALL = { method: "tools/call", params: { name: "price", arguments: {} } };

/** A client that sends this after its handshake, and fails unless the answer holds `wanted`. */
const asking = (request, wanted) => [
  process.execPath,
  "--input-type=module",
  "--eval",
  `const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
  const post = (message) => fetch(process.argv[1], { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", ...message }) }).then((answer) => answer.text());
  await post({ id: 1, method: "initialize", params: { protocolVersion: "2025-03-26", capabilities: {}, clientInfo: { name: "till", version: "1" } } });
  await post({ method: "notifications/initialized" });
  process.exit((await post({ id: 2, ...${JSON.stringify(request)} })).includes("${wanted}") ? 0 : 1);`,
  "{url}",
];

async function answering(method, answer) {
  const seen = [];
  const first = (message, response) => {
    if (message?.method !== method) return false;
    seen.push(message);
    const body = JSON.stringify({ jsonrpc: "2.0", id: message.id, ...answer(message) });
    return response.writeHead(200, { "content-type": "application/json" }).end(body);
  };
  return { seen, against: { url: await serving(plainHandler({ tools: [PRICE], first })) } };
}

const internalError = () => ({ error: { code: -32603, message: "Out of order" } });

test("the live server gets a tool call once, unless the tool is allowed", async () => {
  const { seen, against } = await answering("tools/call", internalError);
  const options = { client: asking(CALL, "content"), against, repeat: 1 };
  const report = await settle(undefined, options);
  expect(seen).toHaveLength(1);
  expect(report.method).toMatch(/\d+ replays/);
  expect(report.problem.next).toContain("--allow-tool price");

  await settle(undefined, { ...options, allowTools: ["price"] });
  expect(seen.length).toBeGreaterThan(2);
}, 120_000);

test("a client that fails with a page unread is at fault", async () => {
  const { against } = await answering("tools/list", (message) =>
    message.params?.cursor ? respond(message, [PRICE]) : { result: { tools: [], nextCursor: "2" } },
  );
  const client = asking({ method: "tools/list" }, "price");
  const { settlement } = await settle(undefined, { client, against, repeat: 1 });
  expect(settlement).toMatchObject({ party: "client", ruling: expect.stringMatching(/next page/) });
}, 120_000);
