/** What several of the protocol's rules need to know of an event. */
import type { MessageEvent, Side, TranscriptEvent } from "../../capture/events.ts";
import type { Exchange } from "../../capture/exchange.ts";
import type { Tally } from "../../engine/rule.ts";
import { HEADER, MEDIA } from "../../spec/names.ts";
import { header, mediaType } from "../../wire/headers.ts";
import { at, type Json } from "../../wire/json.ts";
import { idKey } from "../../wire/jsonrpc.ts";
import { scopeOf } from "./seen-ids.ts";

/** How many ids or tokens a rule remembers. */
export const REMEMBERED = 20_000;

/** The id and party of a check that binds both sides. The client's is in the area `client`. */
export function idFor(party: Side, forServer: string, forClient: string) {
  return { party, id: party === "server" ? forServer : forClient };
}

/** Names an id or token within its scope. */
export function keyIn(event: TranscriptEvent, id?: Json): string {
  return `${scopeOf(event)} ${idKey(id)}`;
}

/** The capture holds all that was said in the event's session, so what is not there was not said. */
export function seenWhole({ session }: TranscriptEvent, { capture }: Tally): boolean {
  return session.sawStart && capture.source !== "har" && capture.source !== "text";
}

export function statusOf(exchange: Exchange): number | undefined {
  return exchange.transport === "http" ? exchange.response?.status : undefined;
}

export function isHttpError(exchange: Exchange): boolean {
  return (statusOf(exchange) ?? 0) >= 400;
}

/** Whether that side sent it as JSON-RPC. An HTTP error's body may look alike by chance. */
export function sentBy(side: Side, { from, message, exchange }: MessageEvent): boolean {
  const lookalike = from === "server" && isHttpError(exchange) && !("jsonrpc" in message.value);
  return from === side && !lookalike;
}

export function isStream(exchange: Exchange): boolean {
  const response = exchange.transport === "http" ? exchange.response : undefined;
  return (
    response !== undefined && response.status < 300 && mediaType(response.headers) === MEDIA.sse
  );
}

export function isGetStream({ exchange, session }: TranscriptEvent): boolean {
  const isGet = exchange.transport === "http" && exchange.request.method === "GET";
  return isGet && session.transport === "http" && isStream(exchange);
}

/** The event after which a GET resumes a stream. */
export function resumedAfter(exchange: Exchange): string | undefined {
  const isGet = exchange.transport === "http" && exchange.request.method === "GET";
  return isGet ? header(exchange.request.headers, HEADER.lastEventId) : undefined;
}

/** A member of the `_meta` of a request, a notification or a result. */
export function metaAt({ message }: MessageEvent, key: string): Json | undefined {
  return at(message.value, message.kind === "result" ? "result" : "params", "_meta", key);
}

/** A member as compact JSON has it, to mark in the evidence. */
export function member(name: string, value: Json | undefined): string[] {
  return value === undefined ? [] : [`${JSON.stringify(name)}:${JSON.stringify(value)}`];
}

/** A jq filter that is true when no message of any step meets the condition. */
export function noMessage(condition: string): string {
  return `all(.answers[].messages[]; (${condition}) | not)`;
}

export const IS_REQUEST = 'has("method") and has("id")';
