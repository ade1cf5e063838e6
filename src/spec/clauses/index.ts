import type { Clause } from "../clause.ts";
import { authAreas } from "./auth/index.ts";
import { featuresAreas } from "./features/index.ts";
import { protocolAreas } from "./protocol/index.ts";
import { tasksAreas } from "./tasks/index.ts";

/** The registry: every clause there is. A check imports its clauses from their area's own file. */
export const CLAUSES: readonly Clause[] = [
  ...protocolAreas,
  ...featuresAreas,
  ...tasksAreas,
  ...authAreas,
].flatMap((area) => Object.values(area));

const BY_ID = new Map(CLAUSES.map((clause) => [clause.id, clause]));

export function clauseById(id: string): Clause | undefined {
  return BY_ID.get(id);
}
