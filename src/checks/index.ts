import { type Area, catalogueOf } from "../engine/catalogue.ts";
import type { Clause } from "../spec/clause.ts";
import * as areas from "./areas.ts";

/**
 * `check` starts the experiments of these areas in this order, and then those of any others. Plain
 * use of the server comes first, since tool calls are rationed, and what may upset it comes late.
 */
const START_ORDER = [
  areas.shape,
  areas.capabilities,
  areas.lists,
  areas.pagination,
  areas.caching,
  areas.content,
  areas.icons,
  areas.resources,
  areas.prompts,
  areas.completion,
  areas.logging,
  areas.tools,
  areas.sampling,
  areas.elicitation,
  areas.progress,
  areas.subscriptions,
  areas.meta,
  areas.stdio,
  areas.roundTrips,
  areas.cancellation,
  areas.tasks,
  areas.auth,
  areas.lifecycle,
  areas.versioning,
  areas.sessions,
  areas.headers,
  areas.http,
  areas.jsonrpc,
  areas.explore,
  areas.streams,
];

export const AREAS: readonly Area[] = [...new Set([...START_ORDER, ...Object.values(areas)])];

export const CATALOGUE = catalogueOf(AREAS);
export const { checks: CHECKS, rules: RULES, clauses: CLAUSES } = CATALOGUE;

const BY_ID = new Map(CLAUSES.map((clause) => [clause.id, clause]));

export function clauseById(id: string): Clause | undefined {
  return BY_ID.get(id);
}
