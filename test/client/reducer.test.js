import fc from "fast-check";
import { expect, test } from "vitest";
import { reduce, repeatsFor } from "../../src/client/reducer.ts";

const upTo = (count) => Array.from({ length: count }, (_, at) => at);
const needing = (cause) => async (subset) => cause.every((change) => subset.includes(change));
const seeded = { seed: 7, numRuns: 200 };

test("finds exactly the changes that fail together, in a bisection each", () =>
  fc.assert(
    fc.asyncProperty(fc.subarray(upTo(64), { minLength: 1, maxLength: 4 }), async (cause) => {
      const { kept, minimal, trials } = await reduce(upTo(64), needing(cause));
      expect(kept).toEqual(cause);
      expect(minimal).toBe(true);
      expect(trials).toBeLessThanOrEqual(cause.length * 8);
    }),
    seeded,
  ));

test("whatever fails, the result fails and no single change can be left out", () =>
  fc.assert(
    fc.asyncProperty(fc.func(fc.boolean()), async (chance) => {
      const fails = (subset) => subset.length === 8 || (subset.length > 0 && chance(subset));
      const { kept } = await reduce(upTo(8), async (subset) => fails(subset));
      expect(fails(kept)).toBe(true);
      expect(kept.filter((_, at) => fails(kept.toSpliced(at, 1)))).toEqual([]);
    }),
    seeded,
  ));

test("repeats see through a failure that shows one time in three", async () => {
  const flaky = () => {
    let calls = 0;
    return async (subset) => subset.includes(5) && ++calls % 3 === 0;
  };
  expect((await reduce(upTo(32), flaky(), { repeats: 3 })).kept).toEqual([5]);
  expect((await reduce(upTo(32), flaky())).kept).not.toEqual([5]);
});

test("a spent budget leaves a set that fails, and says that it may not be the smallest", async () => {
  const { kept, minimal, trials } = await reduce(upTo(64), needing([3, 9]), { budget: 2 });
  expect(kept).toEqual(upTo(16));
  expect({ minimal, trials }).toEqual({ minimal: false, trials: 2 });
});

test("rarer failures get more repeats, up to a bound", () => {
  const repeats = [10, 5, 2, 1].map((failed) => repeatsFor({ made: 10, failed }));
  expect(repeats).toEqual([1, 8, 23, 30]);
});
