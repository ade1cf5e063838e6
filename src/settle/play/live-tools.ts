/** Asks the live server whether it is up, and which tools it has: a replay calls only those that read. */
import { Dialer } from "../../client/dialer.ts";
import type { LinkOptions } from "../../client/link.ts";
import { listAll } from "../../client/lists.ts";
import { problemOf } from "../../client/problem.ts";
import { isHttp, type Target } from "../../client/target.ts";
import type { Problem } from "../../results/run.ts";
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

/** Why the live server does not answer a plain greeting, if it does not. */
export async function whyDown(
  target: Target,
  revision: Revision,
  options: LinkOptions,
): Promise<Problem | undefined> {
  const dialer = new Dialer(target, options);
  try {
    const session = await dialer.open(revision);
    return session.greeting?.failure && problemOf(session);
  } finally {
    await dialer.close();
  }
}

/** A name that is listed twice may reach either tool, so the one that may write stands for it. */
export function byName(tools: JsonObject[]): Map<string, JsonObject> {
  const writersLast = tools.toSorted((a, b) => Number(isReadOnly(b)) - Number(isReadOnly(a)));
  return new Map(writersLast.map((tool) => [stringAt(tool, "name") ?? "", tool]));
}
