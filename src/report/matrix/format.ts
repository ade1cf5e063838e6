import { z } from "zod";
import { attemptsSchema, verdictSchema } from "../../results/result.ts";

const subjectSchema = z.object({
  /** A short name for its column: A, B, … */
  key: z.string(),
  role: z.enum(["client", "server"]),
  name: z.string(),
  transport: z.string().optional(),
  revisions: z.array(z.string()),
  /** Where the wire shows it. Subjects that share one are one witness. */
  sdk: z.string().optional(),
  method: z.string(),
  conditions: z.array(z.string()),
  /** The days of its reports. */
  dates: z.array(z.string()),
  reports: z.number(),
  /** Why a run of it has no verdict, or only part of one. */
  problem: z.string().optional(),
});

const cellSchema = z.object({
  /** The key of its subject. */
  subject: z.string(),
  /** `mixed` means that reports of the same subject disagree. */
  value: z.enum(["yes", "no", "mixed", "inconclusive", "not tested"]),
  /** The worst verdict behind it. */
  verdict: verdictSchema.optional(),
  declared: z.boolean().optional(),
  /** The revisions that a `no` holds for, when the check passed in another. */
  onlyIn: z.array(z.string()).optional(),
  attempts: attemptsSchema,
  date: z.string(),
  method: z.string(),
  conditions: z.array(z.string()),
  message: z.string().optional(),
});

const rowSchema = z.object({
  role: subjectSchema.shape.role,
  check: z.string(),
  label: z.string(),
  /** One for each subject of that role, in their order. */
  cells: z.array(cellSchema),
});

const pairSchema = z.object({
  client: z.string(),
  server: z.string(),
  /** The eras that both were seen to speak. */
  eras: z.array(z.enum(["legacy", "modern"])),
  troubles: z.array(
    z.object({
      outlook: z.enum(["will fail", "may fail", "unknown"]),
      message: z.string(),
      /** The checks whose results say so. */
      checks: z.array(z.string()),
    }),
  ),
});

export const matrixSchema = z.object({
  kind: z.literal("mcp-witness-matrix"),
  format: z.literal(1),
  subjects: z.array(subjectSchema),
  /** The keys of the subjects that count as one witness each. */
  witnesses: z.array(
    z.object({
      role: subjectSchema.shape.role,
      sdk: z.string().optional(),
      subjects: z.array(z.string()),
    }),
  ),
  rows: z.array(rowSchema),
  pairs: z.array(pairSchema),
});

export type Matrix = z.infer<typeof matrixSchema>;
export type Subject = z.infer<typeof subjectSchema>;
export type Cell = z.infer<typeof cellSchema>;
export type Row = z.infer<typeof rowSchema>;
export type Pair = z.infer<typeof pairSchema>;
export type Role = Subject["role"];
