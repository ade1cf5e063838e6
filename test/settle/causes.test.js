// The known causes that no published client shows by itself, and `--exchange` on any exchange.
import { readFileSync } from "node:fs";
import { createGzip } from "node:zlib";
import { expect, test } from "vitest";
import { exitCodeOf, replay, settle } from "../../src/index.ts";
import { PRICE, settled } from "../support/disputes/cases.js";
import { recorded, recordedTalk, talk } from "../support/disputes/client.js";
import { listen, sdkOnOldTransport } from "../support/disputes/deployments.js";
import { settlePair } from "../support/disputes/pairs.js";
import { startShop } from "../support/disputes/shop-http.js";
import { failure, respond } from "../support/disputes/shop.js";

const editing = (method, edit) => (request) => {
  if (request.message.method !== method) return undefined;
  const json = respond(request.message);
  return { json: { ...json, result: { ...json.result, ...edit } } };
};
const upTo = (count) => ({ steps: (all) => all.slice(0, count) });
const STREAM = { "Content-Type": "text/event-stream" };
const event = (message) => `data: ${JSON.stringify(message)}\n\n`;

/** A server that leaves the stream of each call to `onCall`, and gives other answers as JSON. */
const streaming = (onCall) =>
  listen(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const message = JSON.parse(Buffer.concat(await request.toArray()));
    if (message.method === "tools/call") return onCall(message, request, response);
    if (message.id === undefined) return response.writeHead(202).end();
    response.writeHead(200, { "Content-Type": "application/json" });
    response.end(JSON.stringify(respond(message)));
  });

test("a server that does not decode a Base64 Mcp-Name breaks a MUST", async () => {
  const { report, out, against, mend } = await settled({
    quirk: ({ headers, message }) =>
      message.method === "tools/call" &&
      headers["mcp-name"] !== message.params.name && {
        status: 400,
        json: failure(message.id, -32020, "Mcp-Name does not match the body"),
      },
    client: {
      revision: "2026-07-28",
      ask: PRICE,
      habit: ({ headers }) => (headers["Mcp-Name"] &&= `=?base64?${btoa("price")}?=`),
    },
  });
  expect(report.settlement.ruling).toMatch(/does not decode the Base64/);
  expect(report.results[0]).toMatchObject({ party: "server", verdict: "fail" });
  expect(exitCodeOf(await replay([out], { against }))).toBe(1);
  expect(exitCodeOf(await replay([out], { against: mend() }))).toBe(0);
});

test.for([
  [
    "a page that is never asked for",
    { quirk: editing("tools/list", { nextCursor: "2" }) },
    "undetermined",
    /does not ask for the next page.*nothing here shows that it failed/,
  ],
  [
    "tools that are not declared",
    { quirk: editing("initialize", { capabilities: {} }), client: upTo(2) },
    "server",
    /does not declare the tools capability/,
  ],
  [
    "events without a name",
    { stream: true, client: upTo(1) },
    "client",
    /events without an event line/,
  ],
  ["a list that may have been the whole job", {}, "undetermined", /list the tools/],
])("the client stops at %s", async ([, dispute, party, cause]) => {
  const { settlement } = (await settled(dispute)).report;
  expect(settlement).toMatchObject({
    party,
    ruling: expect.stringMatching(cause),
    failure: { kind: "stopped" },
  });
});

test("a client that leaves the server's request unanswered is at fault for its own wait", async () => {
  const url = await streaming((_, __, response) => {
    response.writeHead(200, STREAM).write(event({ jsonrpc: "2.0", id: 9, method: "roots/list" }));
  });
  const { settlement, results } = await settle(await recordedTalk(url, { ask: PRICE }));
  expect(results[0].check).toBe("settle/client-goes-on");
  expect(settlement).toMatchObject({ party: "client", failure: { kind: "wait" } });
  expect(settlement.ruling).toMatch(/waits for the client's response to "roots\/list"/);
});

test.for([
  ["no page", {}, "settle/page-allowed"],
  ["any page", { "Access-Control-Allow-Origin": "*" }, undefined],
])("a web page stops at an answer that %s may read", async ([, headers, check]) => {
  const page = { Origin: "https://till.example", "User-Agent": "Mozilla/5.0" };
  const { report } = await settled({
    quirk: ({ message }) => ({ json: respond(message), headers }),
    client: { ...upTo(1), habit: (step) => Object.assign(step.headers, page) },
  });
  expect(report.results[0]?.check).toBe(check);
});

test("a call that is still waiting when the recorder is stopped is no finished job", async () => {
  let onCall;
  const called = new Promise((resolve) => (onCall = resolve));
  const url = await streaming((_, __, response) => {
    response.writeHead(200, STREAM).write(": working\n\n");
    setTimeout(onCall, 300);
  });
  const steps = (all) => [...all, { message: { jsonrpc: "2.0", id: 3, ...PRICE } }];
  const file = await recorded(url, (through) => (talk(through, { steps }), called));
  expect((await settle(file)).settlement).toMatchObject({
    party: "undetermined",
    failure: { kind: "wait", exchange: 4 },
  });
});

test("compression that holds a stream is proven by a replay without it", async () => {
  const url = await streaming((message, { headers }, response) => {
    const gzip = headers["accept-encoding"] && createGzip();
    response.writeHead(200, { ...STREAM, ...(gzip && { "Content-Encoding": "gzip" }) });
    response.flushHeaders();
    gzip?.pipe(response);
    (gzip ?? response).write(event(respond(message)));
  });
  const habit = ({ headers }) => (headers["Accept-Encoding"] = "gzip");
  const file = await recordedTalk(url, { ask: PRICE, habit });
  const { settlement } = await settle(file, { against: { url }, timeoutMs: 2000 });
  expect(settlement).toMatchObject({ party: "server", failure: { kind: "wait" } });
  expect(settlement.ruling).toMatch(/Compression in the server.*Turn compression off/);
});

test("an endpoint with a key in it stays linked to its stream, and the key is not kept", async () => {
  const key = "4f1c9a7e52d84b06";
  const url = await sdkOnOldTransport({ endpoint: `/inbox?key=${key}` });
  const { report, file } = await settlePair("TypeScript 1.x on HTTP+SSE", {
    deploy: () => ({ url }),
  });
  expect(report.settlement.party).toBe("server");
  expect(report.settlement.ruling).toMatch(/endpoint event names the path \/inbox/);
  expect(readFileSync(file, "utf8")).not.toContain(key);
});

test("any exchange can be settled by its number, also one that the client got past", async () => {
  const shop = await startShop();
  const steps = (all) => [{ verb: "GET" }, ...all];
  const file = await recordedTalk(shop.url, { ask: PRICE, steps });
  const against = { url: shop.url };
  try {
    expect((await settle(file, { against })).settlement.party).toBe("none");
    for (const exchange of [1, 2, 3, 4]) {
      const { settlement } = await settle(file, { against, exchange });
      expect(settlement, settlement.ruling).toMatchObject({ party: "none", failure: { exchange } });
    }
    await expect(settle(file, { exchange: 5 })).rejects.toThrow(/no exchange 5: the file holds 4/);
  } finally {
    shop.close();
  }
});
