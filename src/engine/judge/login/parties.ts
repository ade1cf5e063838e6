/** The answers that there are to "whose fault is this login?". */
import type { Party, Result } from "../../../results/result.ts";

export interface Blame {
  party: Party | "none" | "undetermined";
  component?: "authorization server";
  /** Why, in a sentence or two. */
  reason: string;
  /** What mends it or, if no party is named, what to do next. */
  fix: string;
  /** The broken check that it rests on, if there is one. */
  result?: Result;
}

const blaming =
  (party: Blame["party"], component?: Blame["component"]) =>
  (reason: string, fix: string): Blame => ({ party, component, reason, fix });

export const onClient = blaming("client");
export const onServer = blaming("server");
export const onIssuer = blaming("server", "authorization server");
export const onNobody = blaming("none");
export const unsettled = blaming("undetermined");

export function partyWords({ party, component }: Blame): string {
  if (party === "none") return "neither side";
  if (party === "undetermined") return "no side that the file shows";
  return component ? `the server's ${component}` : `the ${party}`;
}
