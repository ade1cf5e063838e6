// A conforming server draws no complaint, whatever it does with its freedoms.
import { describe, test } from "vitest";
import { FREEDOMS } from "../../src/server/demo/freedoms/index.ts";
import { REVISIONS } from "../../src/spec/revisions.ts";
import { checkDemo, complaints } from "../support/demo.js";

const told = (results) => results.map((r) => `${r.verdict} ${r.check}: ${r.message}`);

describe.concurrent("freedoms", () => {
  const cases = FREEDOMS.flatMap((freedom) =>
    (freedom.transports ?? ["http", "stdio"]).map((transport) => [
      freedom.name,
      transport,
      freedom,
    ]),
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
