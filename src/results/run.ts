/** What a report says about one run against one target. */
import { z } from "zod";
import { offersSchema } from "./offers.ts";

export const subjectSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("http"), url: z.string() }),
  z.object({
    kind: z.literal("stdio"),
    command: z.array(z.string()),
    cwd: z.string().optional(),
    /** The names of the variables that were set for it. Their values are never stored. */
    env: z.array(z.string()).optional(),
  }),
  z.object({ kind: z.literal("file"), path: z.string() }),
]);

export const peerSchema = z.object({
  name: z.string().optional(),
  version: z.string().optional(),
  /** The revisions that it was seen to speak. */
  revisions: z.array(z.string()),
  transport: z.enum(["http", "sse", "stdio"]).optional(),
  capabilities: z.record(z.string(), z.unknown()).optional(),
  /** The SDK that it is built on, where its bytes show it. */
  sdk: z.string().optional(),
  /** The freedoms of the protocol that it was seen to use. */
  habits: z.array(z.string()).optional(),
});

/** Why there is no verdict, or only part of one. */
export const problemSchema = z.object({
  cause: z.string(),
  next: z.string(),
  stderr: z.string().optional(),
});

const count = z.number();
const countsSchema = z.object({
  pass: count,
  fail: count,
  warn: count,
  advisory: count,
  skip: count,
  inconclusive: count,
});

export const summarySchema = z.object({
  verdicts: countsSchema,
  byLevel: z.record(z.string(), countsSchema),
  byArea: z.record(z.string(), countsSchema),
  /** Of the checks that rest on a MUST or a SHOULD and reached a verdict, how many passed. */
  score: z.object({ passed: count, of: count }),
});

export const runSchema = z.object({
  startedAt: z.string(),
  durationMs: z.number(),
  /** How the verdicts were reached, such as "live check, quick". */
  method: z.string(),
  conditions: z.array(z.string()).optional(),
  /** The options of `check` that decided what was tried, as words. Credentials are left out. */
  flags: z.array(z.string()).optional(),
  target: subjectSchema.optional(),
  server: peerSchema.optional(),
  client: peerSchema.optional(),
  offers: offersSchema.optional(),
  summary: summarySchema,
  problem: problemSchema.optional(),
  /** Things to know that are no verdict: which clients it cannot serve, that a file was cut off. */
  notes: z.array(z.string()),
  /** Every tool that we called. */
  calls: z.array(z.object({ tool: z.string(), times: count })).optional(),
});

export type ReportTarget = z.infer<typeof subjectSchema>;
export type Peer = z.infer<typeof peerSchema>;
export type Problem = z.infer<typeof problemSchema>;
export type Counts = z.infer<typeof countsSchema>;
export type Summary = z.infer<typeof summarySchema>;
export type Run = z.infer<typeof runSchema>;
