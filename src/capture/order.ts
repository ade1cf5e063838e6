/** Puts exchanges whose times are rough or missing into an order that could have happened. */
import { HEADER } from "../spec/names.ts";
import { header } from "../wire/headers.ts";
import { at } from "../wire/json.ts";
import { idKey, isResponse, messagesIn, type Message } from "../wire/jsonrpc.ts";
import { readSse } from "../wire/sse.ts";
import type { Frame, FrameOf } from "./frames.ts";

export interface Recorded {
  request: FrameOf<"request">;
  /** The response, its data and the end. */
  answer: Frame[];
  /** The body is a stream whose events carry no times. */
  untimed: boolean;
}

/** The exchanges must be in the order in which they began. */
export function inCausalOrder(exchanges: Recorded[]): Frame[] {
  const firstUse = new Map<string, number>();
  for (const { request } of exchanges) {
    const id = header(request.headers, HEADER.session);
    if (id !== undefined && !firstUse.has(id)) firstUse.set(id, request.at);
  }
  const placed = exchanges.flatMap((exchange, index) => {
    const { request, answer, untimed } = exchange;
    const frames =
      untimed && request.method === "GET"
        ? afterTheirRequests(exchange, exchanges.slice(index + 1), index)
        : beforeTheirUse(request, answer, firstUse).map((frame) => ({ frame, rank: index }));
    return [{ frame: request, rank: index }, ...frames];
  });
  return placed
    .sort((a, b) => a.frame.at - b.frame.at || a.rank - b.rank)
    .map(({ frame }) => frame);
}

/** The answer that issued a session id came before any request that bears it. */
function beforeTheirUse(
  request: FrameOf<"request">,
  answer: Frame[],
  firstUse: Map<string, number>,
): Frame[] {
  const [response] = answer;
  const issued = response?.kind === "response" && header(response.headers, HEADER.session);
  const used = issued ? firstUse.get(issued) : undefined;
  if (used === undefined || used < request.at || header(request.headers, HEADER.session)) {
    return answer;
  }
  return answer.map((frame) => ({ ...frame, at: Math.min(frame.at, used) }));
}

/** On a stream that a GET opened, a response or a progress report came after its request. */
function afterTheirRequests({ request, answer }: Recorded, later: Recorded[], index: number) {
  let causes: Map<string, { at: number; rank: number }> | undefined;
  let now = { at: request.at, rank: index };
  return answer.flatMap(eventByEvent).map((frame) => {
    for (const key of frame.kind === "data" ? keysIn(frame.text ?? "") : []) {
      causes ??= causesAmong(later, request, index + 1);
      const cause = causes.get(key);
      if (cause && cause.rank > now.rank) now = { ...cause, at: Math.max(now.at, cause.at) };
    }
    now = { ...now, at: Math.max(now.at, frame.at) };
    return { frame: { ...frame, at: now.at }, rank: now.rank + (now.rank > index ? 0.5 : 0) };
  });
}

function eventByEvent(frame: Frame): Frame[] {
  if (frame.kind !== "data" || frame.text === undefined) return [frame];
  return frame.text.split(/(?<=\n\r?\n)/).map((text) => ({ ...frame, text }));
}

function keysIn(event: string): string[] {
  return readSse(event)
    .flatMap((item) => (item.kind === "event" ? messagesIn(item.data) : []))
    .flatMap((message) => {
      if (isResponse(message)) return [`id ${idKey(message.id)}`];
      const token = at(message.params, "progressToken");
      return token === undefined ? [] : [`token ${idKey(token)}`];
    });
}

function causesAmong(later: Recorded[], stream: FrameOf<"request">, firstRank: number) {
  const causes = new Map<string, { at: number; rank: number }>();
  const session = header(stream.headers, HEADER.session);
  later.forEach(({ request }, offset) => {
    if (originOf(request.url) !== originOf(stream.url)) return;
    if (header(request.headers, HEADER.session) !== session) return;
    for (const key of messagesIn(request.text ?? "").flatMap(keysOffered)) {
      if (!causes.has(key)) causes.set(key, { at: request.at, rank: firstRank + offset });
    }
  });
  return causes;
}

function keysOffered(message: Message): string[] {
  if (message.kind !== "request") return [];
  return [
    `id ${idKey(message.id)}`,
    `token ${idKey(at(message.params, "_meta", "progressToken"))}`,
  ];
}

const originOf = (url: string) => url.split("/", 3).join("/");
