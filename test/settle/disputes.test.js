import { expect, test } from "vitest";
import { exitCodeOf, replay } from "../../src/index.ts";
import { DISPUTES, settled } from "../support/disputes/cases.js";

test.for(DISPUTES)("$name", async (dispute) => {
  const { report, out, against, mend } = await settled(dispute);
  const { settlement, results } = report;
  const descriptions = settlement.differences.map(({ description }) => description);
  expect(
    { party: settlement.party, also: settlement.alsoAtFault, descriptions },
    settlement.ruling,
  ).toEqual({
    party: dispute.party,
    also: dispute.also,
    descriptions: dispute.differences.map((pattern) => expect.stringMatching(pattern)),
  });
  expect(results[0]).toMatchObject({
    verdict: "fail",
    party: dispute.party,
    check: dispute.check ?? expect.any(String),
  });
  expect(settlement.replays).toBeLessThan(60);

  expect(exitCodeOf(await replay([out], { against, timeoutMs: 1500 }))).toBe(1);
  expect(exitCodeOf(await replay([out], { against: mend() }))).toBe(0);
});
