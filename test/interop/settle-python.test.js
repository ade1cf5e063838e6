import { join } from "node:path";
import { expect, test } from "vitest";
import { settle } from "../../src/index.ts";
import { PYTHON_CLIENT, runClient } from "../support/clients/index.js";
import { listening, run, scratch } from "../support/command.js";
import { withHeader, without } from "../support/disputes/cases.js";
import { recorded, recordedLines, recordedTalk } from "../support/disputes/client.js";
import { startSdkShop } from "../support/disputes/sdk-servers.js";
import { python } from "../support/outside.js";
import { SERVERS } from "../support/servers/index.js";

test("the Python SDK's server is cleared against clients that break a MUST", async () => {
  const [program, ...args] = SERVERS.python("http", python);
  const { url } = await listening(program, args);
  for (const [check, habit] of [
    ["client/session-id-sent", without("Mcp-Session-Id")],
    ["client/accept-header", withHeader("Accept", "text/event-stream")],
  ]) {
    const out = scratch();
    const { settlement, results } = await settle(await recordedTalk(url, { habit }), {
      against: { url },
      out,
    });
    expect(settlement, settlement.ruling).toMatchObject({
      party: "client",
      alsoAtFault: undefined,
    });
    expect(results[0].check).toBe(check);
    expect(await run("sh", [join(out, "repro.sh"), url])).toMatchObject({ code: 1 });
  }
});

test("a client that skips the handshake on stdio is at fault against the Python SDK", async () => {
  const command = SERVERS.python("stdio", python);
  const file = await recordedLines(command, { steps: (all) => all.slice(2) });
  const { settlement } = await settle(file, { against: { command } });
  expect(settlement, settlement.ruling).toMatchObject({
    party: "client",
    differences: [{ description: "initialize is not sent before tools/list" }],
  });
});

test("the Python SDK's client is cleared against middleware that refuses one of its headers", async () => {
  const { url, mend } = await startSdkShop(
    1,
    ({ names }) => names.includes("Accept-Encoding") && 400,
  );
  const file = await recorded(url, (through) =>
    expect(runClient(PYTHON_CLIENT, through, "price")).rejects.toThrow("400 Bad Request"),
  );
  const out = scratch();
  const { settlement } = await settle(file, { against: { url }, out });
  expect(settlement, settlement.ruling).toMatchObject({
    party: "server",
    differences: [{ description: expect.stringContaining("Accept-Encoding") }],
  });
  expect(await run("sh", [join(out, "repro.sh"), url])).toMatchObject({ code: 1 });
  mend();
  expect(await run("sh", [join(out, "repro.sh"), url])).toMatchObject({ code: 0 });
});
