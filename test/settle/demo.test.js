import { expect, onTestFinished, test } from "vitest";
import { settle, startDemo } from "../../src/index.ts";
import { NODE_CLIENTS, runClient } from "../support/clients/index.js";
import { recorded } from "../support/disputes/client.js";

async function settledOn(switches, client = "TypeScript 1.x") {
  const { url, close } = await startDemo(switches);
  onTestFinished(close);
  const use = (through) =>
    runClient(NODE_CLIENTS[client], through, "search_orders", { region: "eu" }).catch(() => {});
  return settle(await recorded(url, use), { against: { url } });
}

test.for([
  ["jsonrpc/id-zero", "jsonrpc/id-types"],
  ["capabilities/tools-implemented", "capabilities/tools-implemented"],
  ["http/header-not-repeated", "http/header-not-repeated"],
])("the SDK's client is cleared against the fault %s", async ([fault, check]) => {
  const { settlement, results } = await settledOn({ faults: [fault] });
  expect(settlement, settlement.ruling).toMatchObject({ party: "server", alsoAtFault: undefined });
  expect(results[0].check).toEqual(check);
});

test("a broken MUST that the client gets past is reported, and is no dispute", async () => {
  const { settlement, results } = await settledOn({ faults: ["jsonrpc/notification-answered"] });
  expect(settlement.party, settlement.ruling).toBe("none");
  expect(results[0]).toMatchObject({
    party: "server",
    check: expect.stringContaining("notification"),
  });
});

test("a legacy client and a modern server share no era, and no fault", async () => {
  const { settlement } = await settledOn({ revision: "2026-07-28" });
  expect(settlement).toMatchObject({ party: "none", ruling: expect.stringContaining("both eras") });
});
