// Real SDKs, told apart by their bytes alone.
import { join } from "node:path";
import { expect, test } from "vitest";
import { check } from "../../src/api/check.ts";
import { judge } from "../../src/api/judge.ts";
import { recordHttp } from "../../src/record/proxy.ts";
import { matrixOf } from "../../src/report/matrix.ts";
import { NODE_CLIENTS, PYTHON_CLIENT, runClient } from "../support/clients/index.js";
import { root, scratch } from "../support/command.js";
import { demoUrl } from "../support/demo.js";

async function observed(client) {
  const out = join(scratch(), "session.jsonl");
  const recorder = await recordHttp({ url: await demoUrl() }, { out });
  await runClient(client, recorder.url, "list_holds");
  await recorder.close();
  return judge(out, { parties: ["client"] });
}

test.each([
  ...Object.entries(NODE_CLIENTS).map(([name, client]) => [
    name,
    "official TypeScript SDK",
    client,
  ]),
  ["Python", "official Python SDK", PYTHON_CLIENT],
])("the %s client is known as the %s, and our own server as none", async (_, sdk, client) => {
  const report = await observed(client);
  expect([report.client.sdk, report.server.sdk]).toEqual([sdk, undefined]);
});

test("server-memory is known as the TypeScript SDK", async () => {
  const program = join(root, "node_modules/@modelcontextprotocol/server-memory/dist/index.js");
  const { server } = await check(
    { command: [process.execPath, program] },
    { only: ["lifecycle/ping"] },
  );
  expect(server.sdk).toBe("official TypeScript SDK");
});

test.each([
  ["http/header-name-case", true],
  ["jsonrpc/id-zero", true],
  ["http/chunked-body", false],
])("the matrix foretells whether the TypeScript client fails on %s", async (fault, fails) => {
  const client = NODE_CLIENTS["TypeScript 1.x"];
  const url = await demoUrl({ faults: [fault] });
  const { pairs } = matrixOf([await observed(client), await check(url, { quick: true })]);
  expect(pairs[0].troubles.some(({ outlook }) => outlook === "will fail")).toBe(fails);
  // A request that is taken for a notification is never answered, and the client waits a minute.
  if (fault === "jsonrpc/id-zero") return;
  const failed = await runClient(client, url, "list_holds").then(
    () => false,
    () => true,
  );
  expect(failed).toBe(fails);
});
