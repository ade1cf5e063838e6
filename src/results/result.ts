import { z } from "zod";
import { exchangeSchema } from "../capture/exchange.ts";

export const verdictSchema = z.enum(["pass", "fail", "warn", "advisory", "skip", "inconclusive"]);
export const partySchema = z.enum(["server", "client", "intermediary"]);

export const citationSchema = z.object({
  id: z.string(),
  level: z.enum(["MUST", "SHOULD", "MAY"]),
  url: z.string(),
  document: z.string(),
  /** Our own words. */
  summary: z.string(),
  /** The sentence verbatim, when the user has a copy of the documents. */
  quote: z.string().optional(),
});

export const attemptsSchema = z.object({ made: z.number(), failed: z.number() });

export const evidenceSchema = z.object({
  /** The exchange that shows it, from its handshake on. The last step decides. */
  trial: z.array(exchangeSchema).optional(),
  /** The same exchange without the one difference. */
  control: z.array(exchangeSchema).optional(),
  /** The one difference and what each side of it got, in a line each. */
  contrast: z.object({ works: z.string(), fails: z.string() }).optional(),
  /** The deciding bytes, as they stand in the last step of `trial` (a header as `Name: value`). */
  marks: z.array(z.string()).optional(),
  /** The JSON path at fault. */
  path: z.string().optional(),
  /** A jq filter over the answer to the last step, true once the fault is mended. */
  assertion: z.string().optional(),
  /** The last request of `trial` was one of this many that were sent at once. */
  burst: z.number().optional(),
  /** This many steps at the end of the trial were sent at once. */
  together: z.number().optional(),
  /** Shell lines that send `trial` again. */
  repro: z.string().optional(),
  stderr: z.string().optional(),
  /** The server's entry in its config, mended. */
  entry: z.string().optional(),
  /** A `.http` fixture that holds the exchange, and the seed that found it. */
  fixture: z.string().optional(),
  seed: z.number().optional(),
});

export const resultSchema = z.object({
  /** A stable id, `area/name`. */
  check: z.string(),
  /** What the check expects, whatever the verdict. */
  title: z.string(),
  /** What is wrong, for a failure, a warning or an advisory. */
  headline: z.string().optional(),
  verdict: verdictSchema,
  party: partySchema,
  /** The part of that party which the clause binds, if it is not the MCP server itself. */
  component: z.literal("authorization server").optional(),
  revision: z.string(),
  /** Other revisions in which the same cause showed. */
  alsoIn: z.array(z.string()).optional(),
  /** Where a pass was tried, or where a fault shows if it does not show everywhere. */
  places: z.array(z.string()).optional(),
  /** What happened, in one sentence. */
  message: z.string(),
  clause: citationSchema,
  attempts: attemptsSchema,
  /** What `attempts` counts when a rule read the traffic, and nothing was tried on purpose. */
  counted: z.enum(["message", "event", "exchange"]).optional(),
  /** In a capture: the numbers of the first exchanges that break it. */
  exchanges: z.array(z.number()).optional(),
  /** In a capture: what the deciding exchange's error said, in its sender's own words. */
  errorText: z.string().optional(),
  /** A bare server on the SDK that this server seems to use has the same fault. */
  sdk: z
    .object({
      package: z.string(),
      version: z.string(),
      /** The day on which we measured that. */
      measured: z.string(),
      /** What mended it there, if anything did. */
      setting: z.string().optional(),
    })
    .optional(),
  evidence: evidenceSchema,
  /** How to mend it, when something is wrong. */
  fix: z.string().optional(),
  /** The flag that would let a skipped check run. */
  unlock: z.string().optional(),
  /** In a fleet's report, the name of the server. */
  server: z.string().optional(),
  /** The baseline's reason for accepting it. */
  accepted: z.string().optional(),
});

export type Verdict = z.infer<typeof verdictSchema>;
export type Party = z.infer<typeof partySchema>;
export type Attempts = z.infer<typeof attemptsSchema>;
export type Evidence = z.infer<typeof evidenceSchema>;
export type Result = z.infer<typeof resultSchema>;
