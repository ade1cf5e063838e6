/** The table of `hosts`: a row for each thing that can be lost, and a column for each host. */
import { z } from "zod";

const lossSchema = z.object({
  effect: z.string(),
  tool: z.string().optional(),
  /** From the tool's entry in the list, as jq writes it. */
  path: z.string().optional(),
  detail: z.string(),
});

const cellSchema = z.object({
  host: z.string(),
  /** `run` was measured on this server. The others come from the host's profile. */
  basis: z.enum(["run", "measured", "documented", "reported"]),
  version: z.string().nullable(),
  date: z.string(),
  source: z.string(),
  losses: z.array(lossSchema),
});

const columnSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** Present if the host was started and asked its model. */
  run: z
    .object({
      version: z.string().nullable(),
      /** Of the tools as the model was sent them. */
      estimatedTokens: z.number(),
      /** Where the profile and the run differ. */
      onlyPredicted: z.array(lossSchema),
      onlyMeasured: z.array(lossSchema),
    })
    .optional(),
});

export const hostTableSchema = z.object({
  columns: z.array(columnSchema),
  /** A host about which nothing is known has no cell in the row. */
  rows: z.array(z.object({ check: z.string(), label: z.string(), cells: z.array(cellSchema) })),
  context: z.object({
    method: z.string(),
    estimatedTokens: z.number(),
    /** The dearest first. */
    tools: z.array(z.object({ tool: z.string(), estimatedTokens: z.number() })),
  }),
});

export type HostTable = z.infer<typeof hostTableSchema>;
export type HostCell = z.infer<typeof cellSchema>;
export type HostColumn = z.infer<typeof columnSchema>;
