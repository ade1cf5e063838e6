/** Asks the live server which tools it has, so that a replay calls only those that read. */
import { Dialer } from "../../client/dialer.ts";
import type { LinkOptions } from "../../client/link.ts";
import { listAll } from "../../client/lists.ts";
import { isHttp, type Target } from "../../client/target.ts";
import type { Revision } from "../../spec/revisions.ts";
import { stringAt, type JsonObject } from "../../wire/json.ts";
import { isReadOnly, SPELLINGS } from "../reduce/by-hand.ts";

export async function liveTools(
  target: Target,
  revision: Revision,
  options: LinkOptions,
): Promise<Map<string, JsonObject>> {
  const dialer = new Dialer(target, options);
  try {
    for (const spell of isHttp(target) ? Object.values(SPELLINGS) : [SPELLINGS.usual]) {
      const session = await dialer.open(revision, { spell });
      if (session.greeting?.failure) break;
      const { items, ended } = await listAll(session, "tools");
      if (items.length > 0 || ended !== "failed") return byName(items);
    }
    return new Map();
  } finally {
    await dialer.close();
  }
}

/** A name that is listed twice may reach either tool, so the one that may write stands for it. */
export function byName(tools: JsonObject[]): Map<string, JsonObject> {
  const writersLast = tools.toSorted((a, b) => Number(isReadOnly(b)) - Number(isReadOnly(a)));
  return new Map(writersLast.map((tool) => [stringAt(tool, "name") ?? "", tool]));
}
