import { z } from "zod";
import { attemptsSchema, citationSchema, partySchema } from "./result.ts";

const differenceSchema = z.object({
  description: z.string(),
  /** Whom this difference convicts, if the documents say. */
  party: partySchema.optional(),
  clause: citationSchema.optional(),
});

export const settlementSchema = z.object({
  party: z.enum([...partySchema.options, "none", "undetermined"]),
  /** The part of the server's side that is at fault, if it is not the MCP server itself. */
  component: z.literal("authorization server").optional(),
  /** Others who are at fault as well. */
  alsoAtFault: z.array(partySchema).optional(),
  /** The ruling, in a few sentences. */
  ruling: z.string(),
  /** How the session failed, what the client was trying to do, and where it stopped. */
  failure: z
    .object({ kind: z.string(), goal: z.string(), exchange: z.number().optional() })
    .optional(),
  /** The smallest set of differences from the by-hand exchange that still fails. */
  differences: z.array(differenceSchema),
  attempts: attemptsSchema.optional(),
  /** How many sessions were sent to reach the ruling. */
  replays: z.number(),
  /** Who can ship a fix first, and how. */
  firstFix: z.string().optional(),
  /** What a live run would add to a ruling on the file alone. */
  liveRunWouldAdd: z.string().optional(),
  /** An entry for the workaround ledger, as YAML. */
  ledgerEntry: z.string().optional(),
  /** The folder that holds the evidence bundle. */
  bundle: z.string().optional(),
});

export type Settlement = z.infer<typeof settlementSchema>;
