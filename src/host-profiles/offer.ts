/** What a server offers, as far as it decides how the server fares in a host. */
import type { Revision, Transport } from "../spec/revisions.ts";
import { arrayAt, stringAt, type JsonObject } from "../wire/json.ts";

export type ListedTool = JsonObject & { name: string };

/** One call that we made to a tool, and its result. */
export interface ToolSample {
  tool: string;
  args: JsonObject;
  result: JsonObject;
  tookMs?: number;
}

export interface ServerOffer {
  /** The server's name in a host's config. Hosts put it before the name of each tool. */
  name: string;
  tools: ListedTool[];
  /** How many tools each page of the list holds. */
  pages: number[];
  samples: ToolSample[];
  instructions?: string;
  transport?: Transport;
  revisions?: Revision[];
  /** The OAuth grants that its authorization server offers, if it asks for a login. */
  grants?: string[];
  /** How long a command took to give its first answer. */
  startMs?: number;
}

/** A name of a usual length, for when the user gives none. */
export const USUAL_SERVER_NAME = "my_server";

export function isListedTool(tool: unknown): tool is ListedTool {
  return stringAt(tool, "name") !== undefined;
}

export function textsOf(result: JsonObject): string[] {
  return arrayAt(result, "content").flatMap((block) => stringAt(block, "text") ?? []);
}

/** These tools on one page, and nothing else. */
export function offerOf(tools: ListedTool[]): ServerOffer {
  return { name: USUAL_SERVER_NAME, tools, pages: [tools.length], samples: [] };
}
