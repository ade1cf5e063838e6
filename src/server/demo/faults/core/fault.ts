import { MODERN, revisionsWith } from "../../../../spec/revisions.ts";
import type { Fault } from "../../switches.ts";

/** A fault that is named after the one check that it trips. */
export function tripping(name: string, summary: string, rest: Partial<Fault>): Fault {
  return { name, summary, trips: [name], ...rest };
}

export const OVER_HTTP = { transports: ["http"] } as const;
export const IN_SESSIONS = { ...OVER_HTTP, revisions: revisionsWith("sessions") } as const;
export const MODERN_HTTP = { ...OVER_HTTP, revisions: MODERN } as const;
