// Files as each released format version wrote them. They are never edited or made again.
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { Journal } from "../../src/fleet/journal.ts";
import * as witness from "../../src/index.ts";
import { loadWorkarounds } from "../../src/workarounds/runtime.ts";
import { scratch } from "../support/command.js";
import { demoUrl } from "../support/demo.js";

const FAULT = "http/header-name-case";

describe.for(["format-1"])("%s", (folder) => {
  const path = (name) => fileURLToPath(new URL(`${folder}/${name}`, import.meta.url));
  const text = (name) => readFileSync(path(name), "utf8");
  const lines = (name) => text(name).trim().split("\n").map(JSON.parse);
  const demo = async (faults) => ({ url: await demoUrl({ faults }) });

  test("a capture opens whole, and its dispute can be settled", async () => {
    const [header, ...frames] = lines("capture.jsonl");
    expect(await witness.readCapture(path("capture.jsonl"))).toMatchObject({ header, frames });
    const against = await demo([FAULT]);
    const { settlement } = await witness.settle(path("capture.jsonl"), { against });
    expect(settlement.party).toBe("server");
  });

  test.for(["check-report.json", "settle-report.json"])("%s opens whole", async (name) => {
    const report = await witness.readReport(path(name));
    expect(report).toMatchObject(JSON.parse(text(name)));
    for (const format of witness.FORMATS) {
      expect(await witness.renderReport(report, format), format).toContain(FAULT);
    }
  });

  test("a fixture fails on the fault, and passes without it", async () => {
    const exitCode = async (faults) =>
      witness.exitCodeOf(
        await witness.replay([path("fixture.http")], { against: await demo(faults) }),
      );
    expect([await exitCode([FAULT]), await exitCode([])]).toEqual([1, 0]);
  });

  test("a baseline accepts its fault", async () => {
    const report = await witness.check(await demo([FAULT]), { only: [FAULT] });
    const gated = await witness.withBaseline(report, { baseline: path("baseline.json") });
    expect([report, gated].map(witness.exitCodeOf)).toEqual([1, 0]);
  });

  test("a ledger keeps its scope", () => {
    const ledger = loadWorkarounds(path("workarounds.yaml"));
    const applies = (version) =>
      ledger.applies("orders-header-name-case", { name: "orders", version });
    expect(["0.1.0", "0.2.0"].map(applies)).toEqual([true, false]);
  });

  test("a fleet's journal gives back what it saved", async () => {
    const copy = join(scratch(), "journal.jsonl");
    copyFileSync(path("journal.jsonl"), copy);
    const [, { key, ...outcome }] = lines("journal.jsonl");
    const journal = await Journal.open(copy, true, (saved) => saved);
    expect(journal.find(key)).toMatchObject(outcome);
  });
});
