/** Holds the names in `--allow-tool` and `--tool-args` against the tools that the server has. */
import type { Contact } from "../../client/greeting.ts";
import { listAll } from "../../client/lists.ts";
import { WitnessError } from "../../errors.ts";
import { brief } from "../../wire/json.ts";
import { someNames } from "../tools-left-out.ts";
import type { CheckOptions } from "./options.ts";

export function namedTools({ allowTools = [], toolArgs = {} }: CheckOptions): string[] {
  return [...new Set([...allowTools, ...Object.keys(toolArgs)])];
}

/** A tool may exist in one era only. Without a whole list, no name is known to be wrong. */
export async function unknownToolError(
  contacts: Contact[],
  options: CheckOptions,
): Promise<WitnessError | undefined> {
  const offering = contacts.filter(({ session }) => session.capabilities.tools);
  const listings = await Promise.all(offering.map(({ session }) => listAll(session, "tools")));
  if (contacts.length === 0 || listings.some(({ ended }) => ended !== "complete")) return undefined;
  const names = listings.flatMap(({ items }) => items.map(({ name }) => name));
  const listed = [...new Set(names.filter((name) => typeof name === "string"))];
  const unknown = namedTools(options).find((name) => !listed.includes(name));
  if (unknown === undefined) return undefined;
  const flag = options.allowTools?.includes(unknown) ? "--allow-tool" : "--tool-args";
  return new WitnessError(
    `${flag} names ${brief(unknown)}, but the server has no such tool.`,
    listed.length > 0 ? `Its tools are ${someNames(listed, 30)}.` : `Leave ${flag} out.`,
  );
}
