/**
 * Finds the features that the client fails on, one level at a time: the answer, then the member of
 * it, and so on down. Each level costs about one bisection.
 */
import { reduce } from "../../client/reducer.ts";
import { without, type Feature, type FeatureAmounts } from "./feature.ts";

/** What is left at the bottom of one branch. */
export interface Suspect {
  /** From the answer down to the feature. */
  chain: Feature[];
  /** No few of the feature's children do it, but these together do. Without the last, it works. */
  crowd?: Feature[];
}

export interface Smallest {
  selection: FeatureAmounts;
  suspects: Suspect[];
}

export type Fails = (selection: FeatureAmounts) => Promise<boolean>;

/** More than this many needed at once suggests that their number or size is what matters. */
const FEW = 7;
/** An amount is narrowed until it is known to within this part of itself. */
const PRECISION = 0.1;

/** The client has been seen to fail with the selection that this starts from. */
export async function reduceAnswers(
  answers: Feature[],
  start: FeatureAmounts,
  fails: Fails,
): Promise<Smallest> {
  let selection = start;
  const suspects: Suspect[] = [];

  async function descend(children: Feature[], chain: Feature[]): Promise<void> {
    const keeping = (subset: Feature[]) => {
      const kept = new Set(subset);
      return without(
        selection,
        children.filter((child) => !kept.has(child)),
      );
    };
    const { kept, crowded } = await narrow(children, (subset) => fails(keeping(subset)));
    selection = keeping(kept);
    if (crowded) suspects.push({ chain, crowd: kept });
    else if (kept.length === 0 && chain.length > 0) suspects.push({ chain });
    else for (const child of kept) await descend(child.children, [...chain, child]);
  }

  await descend(answers, []);
  return { selection, suspects };
}

async function narrow(
  all: Feature[],
  fails: (subset: Feature[]) => Promise<boolean>,
): Promise<{ kept: Feature[]; crowded?: boolean }> {
  // This is enough to find one that does it alone.
  let { kept } = await reduce(all, fails, { budget: Math.ceil(Math.log2(all.length + 1)) + 1 });
  if (kept.length > FEW && (await needsMost(kept, fails))) return { kept, crowded: true };
  if (kept.length > 1) ({ kept } = await reduce(kept, fails));
  // The reducer assumes that the empty set works. If it does not, the first one is all that is left.
  return { kept: kept.length === 1 && kept[0] === all[0] && (await fails([])) ? [] : kept };
}

/** Whether each quarter is needed. The last is known to be. */
async function needsMost(kept: Feature[], fails: (subset: Feature[]) => Promise<boolean>) {
  const quarter = Math.floor(kept.length / 4);
  for (const start of [0, quarter, 2 * quarter]) {
    if (await fails(kept.toSpliced(start, quarter))) return false;
  }
  return true;
}

/** The least amount of a feature that was seen to fail, and the most that was not. Undefined if its amount is not what matters. */
export async function threshold(
  feature: Feature,
  selection: FeatureAmounts,
  fails: Fails,
): Promise<{ fails: number; works: number } | undefined> {
  if (!feature.amount) return undefined;
  const failsAt = (amount: number) => fails(new Map(selection).set(feature, amount));
  let [low, high] = [0, feature.amount.full];
  if (!(await failsAt(high))) return undefined;
  while (high - low > Math.max(high * PRECISION, 16)) {
    const middle = Math.round((low + high) / 8) * 4;
    if (await failsAt(middle)) high = middle;
    else low = middle;
  }
  return low > 0 ? { fails: high, works: low } : undefined;
}
