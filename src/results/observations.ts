import { z } from "zod";

/** What `probe` saw a client do, beside what the client declared. */
export const observationSchema = z.object({
  /** The check whose result it details. */
  check: z.string(),
  feature: z.string(),
  /** Absent when the protocol has no way to declare it. */
  declared: z.boolean().optional(),
  observed: z.enum(["yes", "no", "inconclusive", "not tested"]),
  /** Counts, times and paths, by name. */
  measures: z.record(z.string(), z.union([z.string(), z.number()])).optional(),
});

export type Observation = z.infer<typeof observationSchema>;
