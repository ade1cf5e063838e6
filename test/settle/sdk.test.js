import { expect, test } from "vitest";
import { exitCodeOf, replay, settle } from "../../src/index.ts";
import { NODE_CLIENTS, runClient } from "../support/clients/index.js";
import { scratch } from "../support/command.js";
import { caseSensitive, withHeader, without } from "../support/disputes/cases.js";
import { recorded, recordedTalk } from "../support/disputes/client.js";
import { startSdkShop } from "../support/disputes/sdk-servers.js";

const usedBy = (client, url) =>
  recorded(url, (through) => runClient(NODE_CLIENTS[client], through, "price").catch(() => {}));

test.for([
  ["TypeScript 1.x", 1],
  ["TypeScript 2.x, auto", 1],
  ["TypeScript 2.x, auto", 2],
])("there is no dispute between the %s client and a server on SDK %i", async ([client, major]) => {
  const { url } = await startSdkShop(major);
  const { settlement } = await settle(await usedBy(client, url), { against: { url } });
  expect(settlement).toMatchObject({ party: "none", differences: [], replays: 0 });
});

test.for([
  ["TypeScript 1.x", 1, caseSensitive, /mcp-session-id/],
  ["TypeScript 2.x, auto", 1, caseSensitive, /mcp-session-id/],
  [
    "TypeScript 2.x, auto",
    2,
    ({ headers, names }) => headers["mcp-name"] && !names.includes("Mcp-Name") && 400,
    /mcp-name/,
  ],
])(
  "the %s client is cleared against middleware before SDK %i",
  async ([client, major, middleware, named]) => {
    const { url, mend } = await startSdkShop(major, middleware);
    const [against, out] = [{ url }, scratch()];
    const { settlement } = await settle(await usedBy(client, url), { against, out });
    expect(settlement).toMatchObject({
      party: "server",
      differences: [{ description: expect.stringMatching(named) }],
    });
    expect(exitCodeOf(await replay([out], { against }))).toBe(1);
    mend();
    expect(exitCodeOf(await replay([out], { against }))).toBe(0);
  },
);

const modern = (habit) => ({ revision: "2026-07-28", habit });
test.for([
  ["client/session-id-sent", 1, { habit: without("Mcp-Session-Id") }],
  [
    "client/session-id-sent",
    1,
    {
      habit: ({ headers, index }) =>
        index > 0 && (headers["Mcp-Session-Id"] = `"${headers["Mcp-Session-Id"]}"`),
    },
  ],
  ["client/accept-header", 1, { habit: withHeader("Accept", "application/json") }],
  ["client/content-type", 1, { habit: withHeader("Content-Type", "text/plain") }],
  ["client/initialize-first", 1, { steps: (all) => all.slice(2) }],
  [
    "client/post-body",
    1,
    { habit: (step) => step.index === 2 && (step.body = "{'method': 'tools/list'}") },
  ],
  ["client/mirrored-headers", 2, modern(withHeader("Mcp-Method", "prompts/list"))],
  [
    "client/request-meta",
    2,
    modern(
      ({ message }) => delete message.params._meta["io.modelcontextprotocol/clientCapabilities"],
    ),
  ],
])("%s is the client's fault against SDK %i", async ([check, major, client]) => {
  const { url } = await startSdkShop(major);
  const { settlement, results } = await settle(await recordedTalk(url, client), {
    against: { url },
  });
  expect(results[0], settlement.ruling).toMatchObject({ party: "client", check });
  expect(settlement).toMatchObject({ party: "client", alsoAtFault: undefined });
  expect(settlement.differences).toHaveLength(1);
  expect(settlement.ruling).toContain("the client's own session works");
});
