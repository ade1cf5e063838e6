// A conforming server draws no complaint.
import { describe, test } from "vitest";
import { reportSchema } from "../../src/results/report.ts";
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
