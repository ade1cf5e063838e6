/** Finds the tool of the server behind each tool that the model was sent. */
import type { ListedTool } from "../../host-profiles/offer.ts";
import { stringAt } from "../../wire/json.ts";
import { fullName, type SentTool } from "../model/api.ts";

export const plainName = (name: string) => name.replace(/[^A-Za-z\d]/g, "_");

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/**
 * Hosts replace characters in names, shorten them and add hashes. Where two names end up as one,
 * only the description tells which tool is left.
 */
function likeness(listed: ListedTool, sent: SentTool, name: string): number {
  const description = stringAt(listed, "description")?.trim().slice(0, 200);
  const [own, given] = [plainName(listed.name), plainName(name)];
  return (
    (description && sent.description?.includes(description) ? 8 : 0) +
    (own === given ? 9 : sharedStart(own, given) / (given.length + 1)) +
    (listed.name === name ? 2 : 0)
  );
}

/** The host's own tools, whose names lack the server's `prefix`, are left out. */
export function matchTools(
  listed: readonly ListedTool[],
  sent: readonly SentTool[],
  prefix: string,
): Map<ListedTool, SentTool> {
  const ours = sent.filter((tool) => plainName(fullName(tool)).startsWith(plainName(prefix)));
  const pairs = ours.flatMap((tool) => {
    const name = fullName(tool).slice(prefix.length);
    const namesakes = listed.filter((one) => plainName(one.name) === plainName(name));
    const candidates = namesakes.length > 0 ? namesakes : listed;
    return candidates.map((one) => ({ one, tool, score: likeness(one, tool, name) }));
  });
  const matched = new Map<ListedTool, SentTool>();
  const taken = new Set<SentTool>();
  for (const { one, tool } of pairs.sort((a, b) => b.score - a.score)) {
    if (matched.has(one) || taken.has(tool)) continue;
    matched.set(one, tool);
    taken.add(tool);
  }
  return matched;
}
