/** The reference, loaded on first use, since it draws in every check. */
import type { Selection } from "../engine/coverage.ts";
import type { ExplainOptions } from "./reference.ts";

const reference = () => import("./reference.ts");

/** Every check, or those of one revision or party. */
export const listChecks = async (selection?: Selection) =>
  (await reference()).listChecks(selection);

/** Every clause, with its checks or the reason why it has none. */
export const coverage = async (selection?: Selection) => (await reference()).coverage(selection);

/** Looks up a check (`area/name`) or a clause (`area.name`). */
export const explain = async (id: string, options?: ExplainOptions) =>
  (await reference()).explain(id, options);
