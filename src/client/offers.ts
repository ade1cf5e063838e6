/** Errors for what a server does not have, which say what it does have. */
import { WitnessError } from "../errors.ts";
import { brief, stringAt } from "../wire/json.ts";
import { listAll } from "./lists.ts";
import type { Session } from "./session.ts";

const MOST_NAMED = 60;

export function listOf(names: readonly string[]): string {
  const more = names.length > MOST_NAMED ? `, and ${names.length - MOST_NAMED} more` : "";
  return names.slice(0, MOST_NAMED).join(", ") + more;
}

export function notOffered(
  kind: "tool" | "resource",
  wanted: string,
  offered: string[],
): WitnessError {
  const bare = (name: string) => name.toLowerCase().replace(/[^\p{L}\d]/gu, "");
  const isNear = (name: string) =>
    bare(name).includes(bare(wanted)) || bare(wanted).includes(bare(name));
  const nearFirst = [...offered.filter(isNear), ...offered.filter((name) => !isNear(name))];
  return new WitnessError(
    `The server has no ${kind} ${brief(wanted, 200)}.`,
    offered.length > 0 ? `It offers: ${listOf(nearFirst)}.` : `It offers no ${kind}s at all.`,
  );
}

/** The URIs and templates that a server lists. */
export async function resourcesOf(session: Session): Promise<string[]> {
  if (!session.capabilities.resources) return [];
  const lists = [await listAll(session, "resources"), await listAll(session, "resourceTemplates")];
  return lists
    .flatMap(({ items }) => items)
    .flatMap((item) => stringAt(item, "uri") ?? stringAt(item, "uriTemplate") ?? []);
}
