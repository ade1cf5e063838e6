// A failure's fixture has to fail while the fault is there, and pass once it is gone.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, test } from "vitest";
import { check } from "../../src/api/check.ts";
import { replay } from "../../src/replay/replay.ts";
import { writeFixtures } from "../../src/report/fixture.ts";
import { startDemo } from "../../src/api/demo.ts";
import { STREAMING } from "../../src/checks/common/faults.ts";
import { complaints, demoCommand } from "../support/demo.js";
import { FAULTS } from "../../src/checks/faults.ts";
import { protocolFaultNames } from "../checks/sets.js";

/** A filter sees what was said, and not whether a stream or a process has ended. */
const BEYOND_A_FIXTURE = new Set([
  "stdio/exits-on-eof",
  "streams/closed-after-answer",
  "subscriptions/closed-gracefully",
]);

async function targetFor(transport, faults, onTestFinished) {
  if (transport === "stdio") return { command: demoCommand({ faults }) };
  const demo = await startDemo({ faults });
  onTestFinished(() => demo.close());
  return { url: transport === "sse" ? new URL("/sse", demo.url).href : demo.url };
}

describe.concurrent("fixtures of the protocol's faults", () => {
  const cases = FAULTS.filter(({ name }) => protocolFaultNames.includes(name)).filter(
    ({ name }) => !BEYOND_A_FIXTURE.has(name),
  );
  test.for(cases)("$name", async (fault, { expect, onTestFinished }) => {
    const { name, trips, needs, transports = ["http"] } = fault;
    const fresh = (faults) => targetFor(transports[0], faults, onTestFinished);
    const report = await check(await fresh([name]), {
      quick: true,
      only: trips,
      revision: fault.revisions?.at(-1),
      ...needs,
    });
    const results = complaints(report).filter((result) => trips.includes(result.check));
    const folder = mkdtempSync(join(tmpdir(), "mcp-witness-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const fixtures = writeFixtures(folder, { ...report, results });
    expect(fixtures).toHaveLength(1);

    const verdict = async (faults) => {
      const replayed = await replay(fixtures, { against: await fresh(faults), timeoutMs: 5000 });
      return replayed.results.map((result) => `${result.verdict}: ${result.message}`).join();
    };
    expect(await verdict([name])).toMatch(/^(fail|warn|advisory)/);
    // A fixture that resumes a stream needs a server that answers with one.
    const clean = fault.setup === STREAMING.setup ? [{ name: "streaming", ...STREAMING }] : [];
    expect(await verdict(clean)).toMatch(/^pass/);
  });
});
