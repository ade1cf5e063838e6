import { expect, test } from "vitest";
import { settle } from "../../src/index.ts";
import { demoUrl } from "../support/demo.js";
import { recorded } from "../support/disputes/client.js";
import { followTask } from "../support/disputes/task-client.js";

const undeclared = ({ _meta }) => (_meta["io.modelcontextprotocol/clientCapabilities"] = {});

test.for([
  ["a task that is not found", "server", "tasks/durable", ["tasks/durable"]],
  ["a task without its result", "server", "tasks/shape", ["tasks/shape"]],
  [
    "a poll without Mcp-Name",
    "client",
    "client/mirrored-headers",
    [],
    ({ headers }) => delete headers["Mcp-Name"],
  ],
  ["a poll without the extension", "client", "client/task-extension-declared", [], undeclared],
  ["a task that is followed to its end", "none", undefined, []],
])("%s is settled on: %s", async ([, party, check, faults, change]) => {
  const url = await demoUrl({ modules: ["tasks"], faults });
  const file = await recorded(url, (through) => followTask(through, change));
  const { settlement, results } = await settle(file, { against: { url } });
  expect(settlement.party, settlement.ruling).toBe(party);
  if (check) expect(results[0].check).toBe(check);
});

test("a task that is never polled is no finished job", async () => {
  const url = await demoUrl({ modules: ["tasks"] });
  const file = await recorded(url, (through) => followTask(through, () => false));
  const { settlement } = await settle(file, { against: { url } });
  expect(settlement.party, settlement.ruling).toBe("undetermined");
});
