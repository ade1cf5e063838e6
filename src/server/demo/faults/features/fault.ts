import { span, type Revision } from "../../../../spec/revisions.ts";
import type { Fault } from "../../switches.ts";

/** A fault that is named after the check that it trips. */
export function tripping(
  name: string,
  summary: string,
  hooks: Omit<Fault, "name" | "summary" | "trips">,
): Fault {
  return { name, summary, trips: [name], ...hooks };
}

export const from = (first: Revision, last?: Revision) => ({ revisions: span(first, last) });
export const MODERN_ONLY = from("2026-07-28");
export const LEGACY_ONLY = from("2024-11-05", "2025-11-25");
