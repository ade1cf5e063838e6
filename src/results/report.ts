/** The one JSON shape that `check`, `judge`, `settle`, `probe` and `replay` write. */
import { z } from "zod";
import { findingSchema } from "./findings.ts";
import { fleetSchema } from "./fleet.ts";
import { gateSchema } from "./gate.ts";
import { hostTableSchema } from "./hosts.ts";
import { loginSummarySchema } from "./login.ts";
import { observationSchema } from "./observations.ts";
import { resultSchema } from "./result.ts";
import { runSchema } from "./run.ts";
import { settlementSchema } from "./settlement.ts";
import { timelineSchema } from "./timeline.ts";

export const reportSchema = z.object({
  format: z.literal(1),
  command: z.enum(["check", "judge", "settle", "probe", "replay", "login", "hosts"]),
  tool: z.object({ name: z.string(), version: z.string() }),
  ...runSchema.shape,
  results: z.array(resultSchema),
  settlement: settlementSchema.optional(),
  findings: z.array(findingSchema).optional(),
  observations: z.array(observationSchema).optional(),
  timelines: z.array(timelineSchema).optional(),
  login: loginSummarySchema.optional(),
  hosts: hostTableSchema.optional(),
  fleet: fleetSchema.optional(),
  gate: gateSchema.optional(),
});

export type Report = z.infer<typeof reportSchema>;
