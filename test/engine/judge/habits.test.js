import { expect, test } from "vitest";
import { Habits } from "../../../src/engine/judge/habits.ts";
import { request, Traffic } from "../../support/traffic.js";

const fetchAs = (agent) => ({ "User-Agent": agent, "Sec-Fetch-Mode": "cors" });
const RESULT_FIRST = { result: {}, jsonrpc: "2.0", id: "p" };
const RESULT_LAST = { jsonrpc: "2.0", id: "p", result: {} };

test.each([
  ["http", fetchAs("node"), RESULT_FIRST, "official TypeScript SDK"],
  ["http", fetchAs("node"), undefined, "official TypeScript SDK"],
  ["stdio", {}, RESULT_FIRST, "official TypeScript SDK"],
  ["http", { "User-Agent": "python-httpx/0.28.1" }, RESULT_LAST, "official Python SDK"],
  // As @ai-sdk/mcp writes, which has a client of its own.
  ["http", fetchAs("node"), RESULT_LAST, undefined],
  ["http", fetchAs("ai-sdk/1.0.102"), undefined, undefined],
  ["stdio", {}, RESULT_LAST, undefined],
])("a client on %s with %j that answers %j is known as %s", (transport, headers, answer, sdk) => {
  const traffic = new Traffic();
  const session = traffic[transport]();
  session.send({ method: "tools/list", jsonrpc: "2.0", id: 7 }, { headers });
  if (answer) {
    session.receive(request("p", "ping"));
    session.send(answer, { headers });
  }
  const habits = new Habits();
  for (const event of traffic.events()) habits.saw(event);
  expect(habits.of("client").sdk).toBe(sdk);
});
