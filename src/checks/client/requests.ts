/** What the client's rules share in reading an event. */
import type { EventOf, MessageEvent, TranscriptEvent } from "../../capture/events.ts";
import type { Breach } from "../../engine/check.ts";
import type { Tally } from "../../engine/rule.ts";
import { HEADER, MEDIA } from "../../spec/names.ts";
import { acceptedTypes, header } from "../../wire/headers.ts";
import type { Request } from "../../wire/jsonrpc.ts";

type HttpEvent = EventOf<"request" | "response" | "end" | "access">;

export function clientRequest({ from, message }: MessageEvent): Request | undefined {
  return from === "client" && message.kind === "request" ? message : undefined;
}

/** The request in an HTTP body, or the first of a batch. */
export function requestIn({ sent }: HttpEvent): Request | undefined {
  return sent?.kind === "messages" ? sent.messages.find((m) => m.kind === "request") : undefined;
}

/** Names the endpoint or the process, across sessions and eras. */
export function placeOf({ exchange, channel }: TranscriptEvent): string {
  return exchange.transport === "http" ? exchange.request.url : `process ${channel}`;
}

/** A request as a sentence names it: its MCP method, or else its HTTP method. */
export function nameOf({ sent, exchange }: HttpEvent): string {
  const [first] = sent?.kind === "messages" ? sent.messages : [];
  return first && "method" in first ? first.method : `A ${exchange.request.method}`;
}

/** A bare request to the endpoint may be a monitor's or a person's, and is not the client's. */
export function isBare({ sent, exchange }: HttpEvent): boolean {
  const { headers } = exchange.request;
  return (
    sent?.kind !== "messages" &&
    header(headers, HEADER.session) === undefined &&
    header(headers, HEADER.version) === undefined &&
    !acceptedTypes(headers).includes(MEDIA.sse)
  );
}

/** Whether the request was sent once the handshake had been answered. */
export function followsHandshake({ session, exchange }: HttpEvent): boolean {
  return session.negotiatedAt !== undefined && exchange.at >= session.negotiatedAt;
}

/** Tallies a breach about headers, allowing for what the capture cannot show of them. */
export function sawHeaders(
  tally: Tally,
  event: HttpEvent,
  breach: Breach | false | undefined,
): void {
  if (!breach) return tally.saw(event);
  if (tally.capture.blind.includes("headers")) {
    return tally.unsure(event, "The file does not show every header.");
  }
  const { headers } = event.exchange.request;
  const relayed = ["Via", "Forwarded", "X-Forwarded-For"].find((name) => header(headers, name));
  if (!relayed) return tally.saw(event, breach);
  const doubt = `, though ${relayed} shows a proxy that may have changed the request.`;
  tally.saw(event, { ...breach, message: breach.message.replace(/\.$/, doubt), atMost: "warn" });
}
