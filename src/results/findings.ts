import { z } from "zod";

/** A pattern in recorded traffic that explains more than any one message does. */
export const findingSchema = z.object({
  kind: z.enum(["fingerprint", "loop", "failure-rate"]),
  id: z.string(),
  message: z.string(),
  /** Where to look, and where not to. */
  pointsAt: z.string().optional(),
  rulesOut: z.string().optional(),
});

export type Finding = z.infer<typeof findingSchema>;
