import { z } from "zod";
import { runSchema } from "./run.ts";

/** The servers of a config file. Their results stand in the report's own, under `server`. */
export const fleetSchema = z.object({
  servers: z.array(runSchema.extend({ name: z.string() })),
  shard: z
    .object({
      /** From 1. */
      index: z.number(),
      of: z.number(),
      /** A hash of the names in the whole fleet, which all its shards share. */
      roster: z.string().optional(),
    })
    .optional(),
});

export type Fleet = z.infer<typeof fleetSchema>;
