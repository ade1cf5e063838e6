// A verdict's fixture has to fail on the server that earned it, and pass once the fault is gone.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { replay } from "../../src/replay/replay.ts";
import { writeFixtures } from "../../src/report/fixture.ts";
import { startDemo } from "../../src/api/demo.ts";
import { checkDemo, complaints } from "../support/demo.js";
import { FAULTS } from "../../src/checks/faults.ts";
import { featuresFaultNames } from "../checks/sets.js";

const folder = mkdtempSync(join(tmpdir(), "mcp-witness-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function verdictOn(faults, paths, target) {
  const demo = await startDemo({ faults });
  try {
    return (await replay(paths, { against: { url: demo.url, ...target } })).results[0].verdict;
  } finally {
    await demo.close();
  }
}

const overHttp = FAULTS.filter(({ name }) => featuresFaultNames.includes(name)).filter(
  ({ transports }) => transports?.includes("http") ?? true,
);

test.each(overHttp.map((fault) => [fault.name, fault]))("%s", async (name, fault) => {
  const options = { quick: true, only: [name], revision: fault.revisions?.at(-1), ...fault.needs };
  const report = await checkDemo("http", { faults: [name] }, options);
  const results = complaints(report).filter(({ check }) => check === name);
  const paths = writeFixtures(join(folder, name), { ...report, results });
  expect(paths).toHaveLength(1);
  expect(await verdictOn([name], paths, options.target)).toBe(results[0].verdict);
  // The clean demo lacks whatever a fault adds to its offer.
  if (!fault.setup) expect(await verdictOn([], paths, options.target)).toBe("pass");
});

test("the token that a server logs stays out of the report", async () => {
  const target = { headers: { Authorization: "Bearer an-example-token" } };
  const report = await checkDemo(
    "http",
    { faults: ["logging/no-credentials"] },
    { quick: true, target },
  );
  expect(complaints(report).map(({ check }) => check)).toContain("logging/no-credentials");
  expect(JSON.stringify(report)).not.toContain("an-example-token");
});
