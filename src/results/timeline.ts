import { z } from "zod";

/** When the parts of one stream arrived. */
export const timelineSchema = z.object({
  label: z.string(),
  events: z.array(
    z.object({
      /** Milliseconds since the request was sent. */
      at: z.number(),
      kind: z.enum(["headers", "event", "keep-alive", "result", "cut"]),
      label: z.string().optional(),
    }),
  ),
  durationMs: z.number(),
});

export type Timeline = z.infer<typeof timelineSchema>;
