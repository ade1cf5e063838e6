// What settle says where it names nobody.
import { join } from "node:path";
import { expect, test } from "vitest";
import { settle } from "../../src/index.ts";
import { PRICE, settled, shopCommand, withIds } from "../support/disputes/cases.js";
import { recordedLines } from "../support/disputes/client.js";
import { failure } from "../support/disputes/shop.js";
import { fixedServer } from "../support/fixed-server.js";

const internalError = ({ message }) =>
  message.method === "tools/call" && { json: failure(message.id, -32603, "The database is down") };

test("an internal error points to the server's log", async () => {
  const { report } = await settled({ quirk: internalError, client: { ask: PRICE } });
  expect(report.problem.next).toContain("look in its log");
});

test("a live server that does not start is shown with its standard error", async () => {
  const habit = withIds((id) => (id > 1 ? "b7" : id));
  const file = await recordedLines(shopCommand("dies-of-string-id"), { habit });
  const command = [process.execPath, "-e", "console.error('Oops'); process.exit(1)"];
  const { problem } = await settle(file, { against: { command } });
  expect(problem).toMatchObject({ cause: expect.stringContaining("started in 0"), stderr: "Oops" });
});

test("a client is not blamed for enforcing the format that the server's own schema names", async () => {
  const when = { type: "string", format: "date-time" };
  const outputSchema = { type: "object", properties: { when } };
  const tools = [{ name: "t", inputSchema: { type: "object" }, outputSchema }];
  const result = { content: [], structuredContent: { when: "yesterday" } };
  const { url } = await fixedServer({ results: { "tools/list": { tools }, "tools/call": result } });
  const client = [
    process.execPath,
    join(import.meta.dirname, "../support/clients/one-call.js"),
    "{url}",
  ];
  const { settlement } = await settle(undefined, { client, against: { url }, repeat: 1 });
  expect(settlement.party).toBe("undetermined");
  expect(settlement.ruling).toContain("its own outputSchema");
});
