// What settle says where it names nobody.
import { join } from "node:path";
import { expect, test } from "vitest";
import { settle } from "../../src/index.ts";
import { fileOf, jsonLines } from "../support/captures.js";
import { PRICE, settled } from "../support/disputes/cases.js";
import { failure } from "../support/disputes/shop.js";
import { fixedServer } from "../support/fixed-server.js";
import { notification, Traffic } from "../support/traffic.js";

const saved = ({ header, frames }) => fileOf(jsonLines([header, ...frames]));

const internalError = ({ message }) =>
  message.method === "tools/call" && { json: failure(message.id, -32603, "The database is down") };

test("an internal error points to the server's log", async () => {
  const { report } = await settled({ quirk: internalError, client: { ask: PRICE } });
  expect(report.problem.next).toContain("look in its log");
});

test("a live server that does not start is shown with its standard error", async () => {
  const traffic = new Traffic();
  const error = { code: -32603, message: "The database is down" };
  traffic.stdio().ask("tools/call", { name: "price", arguments: {} }, { error });
  const file = saved(traffic);
  const command = [process.execPath, "-e", "console.error('Oops'); process.exit(1)"];
  const { problem } = await settle(file, { against: { command } });
  expect(problem.stderr).toContain("Oops");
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

const said = (text, isError) => ({ result: { content: [{ type: "text", text }], isError } });
const [FINE, ABSENT, CRASH] = [said("Here"), said("Not found", true), said("Latin-1 codec", true)];

test.for([
  ["one name that is not there", { Smith: [FINE], Müller: [ABSENT], Jones: [FINE] }, "none"],
  ["one name that breaks a codec", { Smith: [FINE], Müller: [CRASH], Jones: [FINE] }, "server"],
  ["a record that is there later", { 7: [ABSENT, ABSENT, FINE] }, "none"],
])("lookups with %s", async ([, lookups, party]) => {
  const traffic = new Traffic();
  const session = traffic.http();
  for (const [id, answers] of Object.entries(lookups))
    for (const answer of answers)
      session.ask("tools/call", { name: "find", arguments: { id } }, answer);
  expect((await settle(saved(traffic))).settlement.party).toBe(party);
});

test.for([
  ["User pressed Stop", true],
  ["Request timed out", false],
])("a long call that is cancelled with %j is no dispute: %s", async ([reason, fine]) => {
  const traffic = new Traffic();
  const session = traffic.stdio();
  const slow = session.request("tools/call", { name: "slow" });
  session.send(slow);
  traffic.now += 5000;
  session.send(notification("notifications/cancelled", { requestId: slow.id, reason }));
  session.ask("tools/call", { name: "find" }, FINE);
  expect((await settle(saved(traffic))).settlement.party === "none").toBe(fine);
});
