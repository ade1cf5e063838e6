// A conforming server draws no complaint, whatever it does with its freedoms.
import { describe, test } from "vitest";
import { reportSchema } from "../../src/results/report.ts";
import { FREEDOMS } from "../../src/server/demo/freedoms/index.ts";
import { REVISIONS } from "../../src/spec/revisions.ts";
import { checkDemo, complaints } from "../support/demo.js";

const told = (results) => results.map((r) => `${r.verdict} ${r.check}: ${r.message}`);
const unsure = (report) => report.results.filter(({ verdict }) => verdict === "inconclusive");

describe.concurrent("the clean demo", () => {
  test.for(["http", "stdio", "sse"])("in a whole run over %s", async (transport, { expect }) => {
    const report = await checkDemo(transport);
    expect(told([...complaints(report), ...unsure(report)])).toEqual([]);
    expect(report.problem).toBeUndefined();
    expect(report.summary.verdicts.pass).toBeGreaterThan(50);
    expect(reportSchema.safeParse(report).error).toBeUndefined();
  });

  const cases = ["http", "stdio"].flatMap((transport) => REVISIONS.map((r) => [r, transport]));
  test.for(cases)("that speaks only %s, over %s", async ([revision, transport], { expect }) => {
    const report = await checkDemo(transport, { revision }, { quick: true });
    expect(told([...complaints(report), ...unsure(report)])).toEqual([]);
    expect(report.problem).toBeUndefined();
    expect(report.server.revisions).toEqual([revision]);
    expect(report.notes.join(" ")).toContain("cannot serve");
  });

  test("in every revision that it accepts", async ({ expect }) => {
    const report = await checkDemo("stdio", {}, { revision: "all", quick: true });
    expect(told(complaints(report))).toEqual([]);
    expect(report.server.revisions).toEqual([...REVISIONS]);
  });
});

describe.concurrent("freedoms", () => {
  const cases = FREEDOMS.flatMap((freedom) =>
    (freedom.transports ?? ["http", "stdio"])
      .slice(0, process.env.EVERY_TRANSPORT ? undefined : 1)
      .map((transport) => [freedom.name, transport, freedom]),
  );
  test.for(cases)("%s over %s", async ([name, transport, freedom], { expect }) => {
    const { revisions = REVISIONS, advisories = [], needs } = freedom;
    const revision = revisions.some((one) => one >= "2025-11-25") ? undefined : revisions.at(-1);
    const options = { revision, quick: true, ...needs };
    const report = await checkDemo(transport, { freedoms: [name] }, options);
    const found = complaints(report).filter(
      ({ check, verdict }) => verdict === "fail" || !advisories.includes(check),
    );
    expect(told(found)).toEqual([]);
    expect(report.problem).toBeUndefined();
  });
});
