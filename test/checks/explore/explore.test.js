import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { choicesFor, Planner } from "../../../src/checks/explore/plans.ts";
import { check, exitCodeOf, judge, readCapture, replay, startDemo } from "../../../src/index.ts";
import { scratch, witness } from "../../support/command.js";
import { checkDemo, complaints, resultOf } from "../../support/demo.js";
import { startShop } from "../../support/disputes/shop-http.js";
import { CATALOGUE } from "../../../src/checks/index.ts";

const ID = "explore/combinations";
const ONLY = { only: [ID], quick: true };
const setting = {
  revision: "2025-11-25",
  era: "legacy",
  transport: "http",
  capabilities: { tools: {} },
  variations: CATALOGUE.variations,
};

function walked(seed, count) {
  const planner = new Planner(choicesFor(setting), seed);
  const plans = Array.from({ length: count }, () => {
    const plan = planner.plan();
    planner.worked(plan);
    return plan.map(({ name }) => name);
  });
  return { plans, ...planner.pairs };
}

async function explored(quirk, options) {
  const shop = await startShop(quirk);
  onTestFinished(shop.close);
  return check(
    { url: shop.url },
    { revision: "2025-11-25", explore: 40, seed: 3, quick: true, ...options },
  );
}

test("a seed fixes the sessions, and forty of them try every pair", () => {
  expect(walked(5, 10).plans).toEqual(walked(5, 20).plans.slice(0, 10));
  expect(walked(5, 10).plans).not.toEqual(walked(6, 10).plans);
  for (const seed of [1, 2, 3, 4, 5]) {
    const { tried, of } = walked(seed, 40);
    expect(tried).toBe(of);
  }
});

test.for([
  ["http", "2025-03-26", 60],
  ["http", "2025-11-25", 60],
  ["http", "2026-07-28", 60],
  ["sse", "2024-11-05", 30],
  ["stdio", "2025-11-25", 20],
  ["stdio", "2026-07-28", 20],
])(
  "over %s in %s, every session passes the client rules, and the demo",
  async ([transport, revision, explore]) => {
    const capture = join(scratch(), "capture.jsonl");
    const report = await checkDemo(transport, {}, { ...ONLY, revision, explore, seed: 9, capture });
    expect(resultOf(report, ID)).toMatchObject({
      verdict: "pass",
      message: expect.stringContaining(`${explore} sessions from seed 9`),
    });

    const { results } = await judge(capture, { parties: ["client"] });
    expect((await readCapture(capture)).frames.length).toBeGreaterThan(4 * explore);
    expect(
      results.filter(({ verdict }) => verdict === "fail").map(({ message }) => message),
    ).toEqual([]);
    expect(results.filter(({ verdict }) => verdict === "pass").length).toBeGreaterThan(5);
  },
);

test("a string id inside a chunked body is found, shrunk to those two, and given as a fixture", async () => {
  const [faulty, mended] = await Promise.all([startDemo({ faults: [ID] }), startDemo()]);
  onTestFinished(() => Promise.all([faulty.close(), mended.close()]));
  expect(complaints(await check({ url: faulty.url }, { quick: true }))).toEqual([]);

  const { code, stdout } = await witness([
    "check",
    "--quick",
    "--format",
    "json",
    "--explore",
    "20",
    faulty.url,
  ]);
  const [found, ...others] = complaints(JSON.parse(stdout));
  expect({ code, others }).toEqual({ code: 1, others: [] });
  expect(found.message).toMatch(
    /^With (a string id|an id that is a string of digits) and a chunked body, /,
  );
  const again = await check(
    { url: faulty.url },
    { quick: true, explore: 20, seed: found.evidence.seed },
  );
  expect(resultOf(again, ID).message).toBe(found.message);

  const folder = scratch();
  writeFileSync(join(folder, "found.http"), found.evidence.fixture);
  writeFileSync(join(folder, "found.jq"), found.evidence.assertion);
  expect(exitCodeOf(await replay([folder], { against: { url: faulty.url } }))).toBe(1);
  expect(exitCodeOf(await replay([folder], { against: { url: mended.url } }))).toBe(0);
});

test("a variation that fails by itself hides no combination, and is reported once", async () => {
  const quirk = ({ headers, message, session }) =>
    (/charset/.test(headers["content-type"]) && 415) ||
    (message.method === "ping" && session?.listening && 400);
  const report = await explored(quirk);
  expect(resultOf(report, ID).message).toMatch(
    /^With the GET stream opened first and a ping request, /,
  );
  expect(resultOf(report, "http/content-type-charset").verdict).toBe("fail");

  const lone = await explored(({ headers }) => /charset/.test(headers["content-type"]) && 415);
  expect(resultOf(lone, ID).verdict).toBe("pass");
  expect(lone.notes.join()).toContain("left out what fails by itself: a charset");
});

test("a combination with a part that only a SHOULD permits is a warning", async () => {
  const report = await explored(
    ({ headers }) => headers["x-witness-extra"] && headers["transfer-encoding"] && 400,
    ONLY,
  );
  expect(resultOf(report, ID).verdict).toBe("warn");
});

test("a server that fails now and then whatever it is sent is not accused", async () => {
  let count = 0;
  const report = await explored(
    ({ message }) => message.method === "tools/list" && ++count % 5 === 0 && 500,
    ONLY,
  );
  expect(resultOf(report, ID).verdict).toBe("inconclusive");
});
