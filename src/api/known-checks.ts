import { BaselineFile } from "../report/baseline-file.ts";
import { CHECKS } from "../checks/index.ts";

/** Results that no catalogue lists: they are named after the user's files, or made for one case. */
const AD_HOC = /^(fixture|settle)\//;

/** Throws if the baseline cannot be read, or names a check that does not exist. */
export function assertUsableBaseline(path: string, mayBeNew = false): void {
  const ids = new Set(CHECKS.map(({ id }) => id));
  new BaselineFile(path, { mayBeNew }).assertKnown((id) => ids.has(id) || AD_HOC.test(id));
}
