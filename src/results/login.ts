/** What a report of `login` says about the login itself. */
import { z } from "zod";
import { citationSchema, partySchema } from "./result.ts";

const stepSchema = z.enum([
  "challenge",
  "resource-metadata",
  "server-metadata",
  "registration",
  "authorization",
  "token",
  "refresh",
  "access",
]);

export const loginSummarySchema = z.object({
  /** A token was obtained and stored. */
  stored: z.boolean(),
  issuer: z.string().optional(),
  resource: z.string().optional(),
  clientId: z.string().optional(),
  scopes: z.array(z.string()).optional(),
  expiresAt: z.string().optional(),
  /** Where the login failed. */
  stopped: z
    .object({
      step: stepSchema,
      party: z.union([partySchema, z.literal("undetermined")]),
      component: z.literal("authorization server").optional(),
      /** The clause that is broken, or else the one that governs the step. */
      clause: citationSchema.optional(),
    })
    .optional(),
});

export type LoginStepName = z.infer<typeof stepSchema>;

export type LoginSummary = z.infer<typeof loginSummarySchema>;
