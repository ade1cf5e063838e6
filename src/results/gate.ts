import { z } from "zod";

/** What decides a run's exit code, when that is more than "no MUST is broken". */
export const gateSchema = z.object({
  /** The mildest verdict that makes the run red. */
  failOn: z.enum(["fail", "warn", "advisory"]),
  /** The path of the baseline that was applied. */
  baseline: z.string().optional(),
  /** Its entries that no longer fail. They make the run red too. */
  stale: z.array(
    z.object({ check: z.string(), server: z.string().optional(), reason: z.string() }),
  ),
});

export type Gate = z.infer<typeof gateSchema>;
