// The tasks extension of the official TypeScript SDK, as a server and as a client.
import { join } from "node:path";
import { expect, test } from "vitest";
import { check, judge, probeClient } from "../../src/index.ts";
import { listening, root, run, witness } from "../support/command.js";
import { complaints, demoUrl, resultOf, verdicts } from "../support/demo.js";
import { recorded } from "../support/disputes/client.js";
import { SERVERS } from "../support/servers/index.js";

const CLIENT = join(root, "test/support/clients/sdk-tasks.js");

async function sdkServer(transport) {
  const command = SERVERS.sdk2Tasks(transport);
  if (transport === "stdio") return { command };
  return { url: (await listening(command[0], command.slice(1))).url };
}

test.for(["http", "stdio"])("check follows the SDK's tasks over %s", async (transport) => {
  const options = { revision: "2026-07-28", only: ["tasks"] };
  const report = await check(await sdkServer(transport), options);
  const modern = report.results.filter(({ revision }) => revision === options.revision);
  expect(modern.filter(({ verdict }) => verdict === "pass").length).toBeGreaterThanOrEqual(16);
  expect(verdicts(report)).toEqual(["warn tasks/listen-declaration-required"]);

  // It owes error -32021 to such a subscription, and acknowledges it.
  const { evidence } = resultOf(report, "tasks/listen-declaration-required");
  const shown = JSON.stringify(evidence.trial.at(-1));
  expect(shown).toMatch(/taskIds[^]*subscriptions\/acknowledged/);
  expect(shown).not.toContain("io.modelcontextprotocol/tasks");
});

test("call answers a task of the SDK's server", async () => {
  const { url } = await sdkServer("http");
  const ran = await witness(["call", "--tool", "greet", "--answer", '{"name": "Ada"}', url]);
  expect(ran).toMatchObject({ code: 0, stdout: "Hello, Ada.\n" });
});

test("call follows a task of 2025-11-25 on server-everything, and answers its question", async () => {
  const args = ["--args", '{"topic": "python", "ambiguous": true}'];
  const answer = ["--answer", '{"interpretation": "snake"}'];
  const tool = ["--tool", "simulate-research-query"];
  const ran = await witness([
    "call",
    ...tool,
    ...args,
    ...answer,
    "--",
    ...SERVERS.everything("stdio"),
  ]);
  expect(ran).toMatchObject({ code: 0, stdout: expect.stringContaining("snake") });
});

test("the SDK's client follows a task of the demo, and neither is accused", async () => {
  const file = await recorded(await demoUrl({ modules: ["tasks"] }), async (url) => {
    const ran = await run(process.execPath, [CLIENT, url, "audit_orders"]);
    expect(ran.stdout, ran.stderr).toContain("Nobody signed.");
  });
  const report = await judge(file);
  expect(complaints(report)).toEqual([]);
  expect(resultOf(report, "client/task-input-once").verdict).toBe("pass");
});

test("the SDK's client passes the probe's scenario", async () => {
  const report = await probeClient([process.execPath, CLIENT, "{url}"], { scenarios: ["tasks"] });
  expect(resultOf(report, "client/follows-task").verdict).toBe("pass");
  expect(complaints(report)).toEqual([]);
});
