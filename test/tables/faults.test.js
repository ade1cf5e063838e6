// For every check, a fault that trips it and no other. freedoms.test.js shows the silence.
import { describe, test } from "vitest";
import { CHECKS } from "../../src/checks/index.ts";
import { FAULTS } from "../../src/checks/faults.ts";
import { checkDemo, complaints } from "../support/demo.js";

const NEWEST = ["2025-11-25", "2026-07-28"];
const timed = new Set(CHECKS.filter((check) => check.timed).map(({ id }) => id));

const cases = FAULTS.flatMap((fault) =>
  (fault.transports ?? ["http", "stdio"]).map((transport) => [fault.name, transport, fault]),
);

describe.concurrent("faults", () => {
  test.for(cases)("%s over %s", async ([name, transport, fault], { expect }) => {
    const { revisions = NEWEST, trips, needs } = fault;
    const revision = NEWEST.some((one) => revisions.includes(one)) ? undefined : revisions.at(-1);
    const quick = !trips.some((id) => timed.has(id));
    const report = await checkDemo(transport, { faults: [name] }, { revision, quick, ...needs });
    const found = complaints(report);
    const told = found.map((r) => `${r.verdict} ${r.check}: ${r.message}`).join("\n");

    expect(
      found.map(({ check }) => check),
      told,
    ).toEqual(expect.arrayContaining([...trips]));
    const others = found.filter(
      ({ check, verdict }) => verdict === "fail" && !trips.includes(check),
    );
    expect(
      others.map(({ check }) => check),
      told,
    ).toEqual([]);
    for (const { check, evidence, fix, attempts } of found) {
      expect(evidence.trial?.length, `${check} has an exchange`).toBeGreaterThan(0);
      expect(evidence.repro, `${check} has a repro`).toBeTruthy();
      expect(fix, `${check} has a fix`).toBeTruthy();
      expect(attempts.failed, `${check} has attempts`).toBeGreaterThan(0);
    }
    expect(JSON.stringify(report.results)).not.toContain("bug in mcp-witness");
  });
});
