/** Tells MCP from the other traffic in a browser's log, which may hold other JSON-RPC too. */
import { HEADER } from "../../spec/names.ts";
import { header, type Header } from "../../wire/headers.ts";
import { at } from "../../wire/json.ts";
import type { Message } from "../../wire/jsonrpc.ts";
import { claimedVersion } from "./conversation.ts";

const FAMILIES =
  /^((tools|resources|prompts|roots|sampling|elicitation|notifications|subscriptions)\/|(server\/discover|completion\/complete|logging\/setLevel)$)/;

export function isMcpMessage(message: Message): boolean {
  if (!("method" in message)) return false;
  // The Language Server Protocol has an `initialize` too.
  if (message.method === "initialize") return at(message.params, "processId") === undefined;
  return FAMILIES.test(message.method) || claimedVersion(message) !== undefined;
}

export function hasMcpHeader(headers: readonly Header[]): boolean {
  return [HEADER.session, HEADER.version, HEADER.method].some(
    (name) => header(headers, name) !== undefined,
  );
}

/** OAuth discovery carries the version header too, but is no MCP message. */
export function isDiscovery(url: string): boolean {
  return url.includes("/.well-known/");
}

/** The SDKs' HTTP+SSE servers name the session in the URL that they hand out. */
export function looksLikeSseEndpoint(url: string): boolean {
  return /\/messages?\/?\?(.*&)?session_?id=/i.test(url);
}

export function looksLikeMcpPath(url: string): boolean {
  return /^[^?#]*\/mcp(\/sse)?\/?([?#]|$)/i.test(url);
}
