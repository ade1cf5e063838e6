/** The fleet's functions for the library, which loads them only when one is called. */
import type * as fleet from "./fleet.ts";
import type * as merge from "./merge.ts";

/** Checks every server in a client's config. It starts commands, so pass only one that you trust. */
export const checkFleet: typeof fleet.checkFleet = async (...given) =>
  (await import("./fleet.ts")).checkFleet(...given);

/** Joins the JSON reports of a fleet's shards. A missing shard is the report's `problem`. */
export const mergeReports: typeof merge.mergeReports = async (...given) =>
  (await import("./merge.ts")).mergeReports(...given);
