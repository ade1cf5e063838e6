// A rule that names the messages it looks at must not thereby miss any.
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { check } from "../../../src/api/check.ts";
import { startDemo } from "../../../src/api/demo.ts";
import { readCapture } from "../../../src/capture/open.ts";
import { CATALOGUE } from "../../../src/checks/index.ts";
import { Judge } from "../../../src/engine/judge/engine.ts";
import { scratch } from "../../support/command.js";

test("the rules find the same when each is handed every message", async () => {
  const demo = await startDemo();
  onTestFinished(() => demo.close());
  const capture = join(scratch(), "check.jsonl");
  await check(demo.url, { quick: true, capture });
  const { header, frames } = await readCapture(capture);
  const resultsOf = (rules) => {
    const judge = new Judge(header, { rules, parties: ["server", "client", "intermediary"] });
    for (const frame of frames) judge.push(frame);
    return judge.finish();
  };
  const unindexed = CATALOGUE.rules.map((rule) => ({
    ...rule,
    watch: (tally) => ({ ...rule.watch(tally), only: undefined }),
  }));
  const results = resultsOf(CATALOGUE.rules);
  expect(results.filter(({ verdict }) => verdict === "pass").length).toBeGreaterThan(100);
  expect(results).toEqual(resultsOf(unindexed));
});
