import { z } from "zod";

/** A pattern in recorded traffic that explains more than any one message does. */
export const findingSchema = z.object({
  kind: z.enum(["fingerprint", "loop", "failure-rate"]),
  id: z.string(),
  message: z.string(),
  /** Where to look, and where not to. */
  pointsAt: z.string().optional(),
  rulesOut: z.string().optional(),
  /** The numbers of the first exchanges that show it. */
  exchanges: z.array(z.number()).optional(),
  /** What the failing exchanges said, in the server's own words, the commonest first. */
  errors: z
    .array(z.object({ text: z.string(), count: z.number(), exchanges: z.array(z.number()) }))
    .optional(),
});

export type Finding = z.infer<typeof findingSchema>;
