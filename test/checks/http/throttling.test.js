import { expect, it } from "vitest";
import { checkDemo, resultOf } from "../../support/demo.js";

const throttling = async (switches, options) =>
  resultOf(
    await checkDemo("http", switches, {
      revision: "2025-11-25",
      only: ["http/throttling"],
      ...options,
    }),
    "http/throttling",
  );

it("sends no burst unless asked", async () => {
  expect(await throttling({ modules: ["throttle"] })).toMatchObject({
    verdict: "skip",
    unlock: "--burst N",
  });
});

it("passes a 429 with Retry-After", async () => {
  expect((await throttling({ modules: ["throttle"] }, { burst: 150 })).verdict).toBe("pass");
});

it("passes nothing when it reached no limit", async () => {
  expect((await throttling({}, { burst: 20 })).verdict).toBe("inconclusive");
});
