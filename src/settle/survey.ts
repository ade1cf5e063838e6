/** Asks the live server which tools it has, so that a replay calls only those that read. */
import { Dialer } from "../client/dialer.ts";
import type { LinkOptions } from "../client/link.ts";
import type { Session } from "../client/session.ts";
import { isHttp, type Target } from "../client/target.ts";
import type { Revision } from "../spec/revisions.ts";
import { arrayAt, isObject, stringAt, type JsonObject } from "../wire/json.ts";
import { SPELLINGS } from "./by-hand.ts";

const MOST_PAGES = 100;

export async function liveTools(
  target: Target,
  revision: Revision,
  options: LinkOptions,
): Promise<Map<string, JsonObject>> {
  const dialer = new Dialer(target, options);
  try {
    for (const spell of isHttp(target) ? Object.values(SPELLINGS) : [SPELLINGS.usual]) {
      const session = await dialer.open(revision, { spell });
      const tools = await listed(session);
      if (tools.size > 0 || session.greeting?.failure) return tools;
    }
    return new Map();
  } finally {
    await dialer.close();
  }
}

async function listed(session: Session): Promise<Map<string, JsonObject>> {
  const tools = new Map<string, JsonObject>();
  let cursor: string | undefined;
  for (let page = 0; page < MOST_PAGES && !session.greeting?.failure; page++) {
    const { result } = await session.request("tools/list", cursor === undefined ? {} : { cursor });
    for (const tool of arrayAt(result, "tools").filter(isObject))
      tools.set(stringAt(tool, "name") ?? "", tool);
    const next = stringAt(result, "nextCursor");
    if (next === undefined || next === cursor) break;
    cursor = next;
  }
  return tools;
}
