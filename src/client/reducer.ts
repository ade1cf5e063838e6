/** Delta debugging: from a set of changes that fails, the smallest part that still does. */

export interface ReduceOptions {
  /** How often a subset must work before it counts as working. More than 1 for a flaky failure. */
  repeats?: number;
  /** The most calls of `fails`. Past it, the smallest failing set so far is the answer. */
  budget?: number;
}

export interface Reduction<Change> {
  /** In their original order. */
  kept: Change[];
  /** Leaving out any one of them was seen to work. False when the budget ran out first. */
  minimal: boolean;
  /** The calls of `fails`. */
  trials: number;
}

/**
 * The caller has seen all the changes fail together, and none of them work. Each change that is
 * needed costs one bisection, so k of n take about k·log₂(n) trials. Where several subsets fail,
 * the one that ends earliest in the list is found.
 */
export async function reduce<Change>(
  changes: readonly Change[],
  fails: (subset: Change[]) => Promise<boolean>,
  { repeats = 1, budget = Infinity }: ReduceOptions = {},
): Promise<Reduction<Change>> {
  const pick = (places: number[]) => places.map((place) => changes[place] as Change);
  const known = new Map<string, boolean>([["", false]]);
  let smallest = changes.map((_, place) => place);
  let trials = 0;
  let exhausted = false;

  const test = async (places: number[]): Promise<boolean> => {
    const key = places.join();
    let failed = known.get(key);
    for (let made = 0; !known.has(key) && !failed && made < repeats; made++) {
      exhausted = trials >= budget;
      if (exhausted) return false;
      trials++;
      failed = await fails(pick(places));
    }
    known.set(key, failed === true);
    if (failed) smallest = places;
    return failed === true;
  };

  await bisect(smallest, test);
  // One change can mask another, so the bisections may keep one that is no longer needed.
  for (let at = 0; at < smallest.length; at++) {
    if (await test(smallest.toSpliced(at, 1))) at = -1;
  }
  return { kept: pick(smallest), minimal: !exhausted, trials };
}

/** The last change of the shortest prefix that fails is needed; the search goes on before it. */
async function bisect(all: number[], test: (places: number[]) => Promise<boolean>): Promise<void> {
  const needed: number[] = [];
  let open = all;
  while (open.length > 0 && !(await test([...needed]))) {
    let works = 0;
    let fails = open.length;
    while (fails - works > 1) {
      const middle = (works + fails) >> 1;
      if (await test([...open.slice(0, middle), ...needed])) fails = middle;
      else works = middle;
    }
    needed.unshift(...open.slice(works, fails));
    open = open.slice(0, works);
  }
}

const MISS_RATE = 0.01;
const MOST_REPEATS = 30;

/** The repeats after which a failure this frequent is missed about once in a hundred times. */
export function repeatsFor({ made, failed }: { made: number; failed: number }): number {
  if (failed === made) return 1;
  // One more success than was seen, since a few attempts easily overstate the rate.
  const rate = Math.max(failed, 1) / (made + 1);
  return Math.min(MOST_REPEATS, Math.ceil(Math.log(MISS_RATE) / Math.log(1 - rate)));
}
