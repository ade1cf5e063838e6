// A slice of scripts/noise.js, and single cases of a flaky network and of overlapping requests.
import { describe, expect, onTestFinished, test } from "vitest";
import { check } from "../../src/api/check.ts";
import { startDemo } from "../../src/api/demo.ts";
import { FAULTS } from "../../src/checks/faults.ts";
import { CHECKS } from "../../src/checks/index.ts";
import { checkDemo, demoUrl, fails, resultOf } from "../support/demo.js";
import { noisyNetwork } from "../support/noisy-network.js";
import { CONFORMING, noisyRuns } from "../support/noisy-runs.js";

const runs = noisyRuns({ check, startDemo, CHECKS });
const told = (results) => results.map((r) => `${r.verdict} ${r.check}: ${r.message}`);

describe.concurrent("with 5% of requests reset, cut or delayed", () => {
  test.for(CONFORMING.map((one, at) => ({ ...one, seed: at + 1 })))(
    "the $name does not fail",
    async ({ seed, ...subject }, { expect }) => {
      const { wrong, network } = await runs.conforming(subject, seed);
      expect(told(wrong)).toEqual([]);
      expect(network.requests).toBeGreaterThan(0);
    },
  );

  test.for(["jsonrpc/id-types", "headers/mismatch-refused", "tools/structured-content"])(
    "the fault %s does not pass",
    async (name, { expect }) => {
      const { wrong } = await runs.faulty(
        FAULTS.find((fault) => fault.name === name),
        1,
      );
      expect(told(wrong)).toEqual([]);
    },
  );
});

describe("one kind of request is lost", () => {
  const only = ["jsonrpc/unknown-method"];
  const isTrial = (text) => text.includes("no-such-method");

  async function checkWith(noiseFor, options) {
    const network = await noisyNetwork(await demoUrl({ revision: "2025-11-25" }), noiseFor);
    onTestFinished(network.close);
    return check(network.url, { only, revision: "2025-11-25", ...options });
  }

  test.for(["reset", "reset after serving", "cut"])("the very first is %s", async (kind) => {
    const report = await checkWith((number) => (number === 0 ? { kind } : undefined));
    expect(report.problem).toBeUndefined();
    expect(resultOf(report, only[0]).verdict).toBe("pass");
  });

  test("an HTTP+SSE server whose first stream is slow is still found", async () => {
    let streams = 0;
    const slow = (_, text) =>
      text.startsWith("GET ") && streams++ === 0 ? { kind: "delay", ms: 60_000 } : undefined;
    const network = await noisyNetwork(new URL("/sse", await demoUrl()).href, slow);
    onTestFinished(network.close);
    const report = await check(network.url, { only, timeoutMs: 2000 });
    expect([report.problem, report.server?.transport]).toEqual([undefined, "sse"]);
  });

  test("a trial that is slow once passes", async () => {
    let trials = 0;
    const slow = { kind: "delay", ms: 60_000 };
    const report = await checkWith(
      (_, text) => (isTrial(text) && trials++ === 0 ? slow : undefined),
      {
        timeoutMs: 4000,
      },
    );
    expect(resultOf(report, only[0]).verdict).toBe("pass");
  });

  test("a trial that is reset every time, while its control works, fails", async () => {
    const report = await checkWith((_, text) => (isTrial(text) ? { kind: "reset" } : undefined));
    expect(resultOf(report, only[0])).toMatchObject({
      verdict: "fail",
      attempts: { made: 4, failed: 4 },
    });
  });
});

test("crossed answers are blamed on the overlap, and on no variation", async () => {
  const faults = ["jsonrpc/overlapping-requests"];
  const report = await checkDemo("http", { faults, revision: "2025-11-25" }, { quick: true });
  expect(fails(report)).toEqual(["fail jsonrpc/overlapping-requests"]);
  expect(resultOf(report, "jsonrpc/params-optional").verdict).toBe("pass");
});
