/** Finds what a request took from an earlier answer, which a new run must take afresh. */
import type { Exchange, HttpExchange } from "../capture/exchange.ts";
import { HEADER, MEDIA } from "../spec/names.ts";
import { header, mediaType, sameName, type Header } from "../wire/headers.ts";
import { at, formatPath, type JsonPath } from "../wire/json.ts";
import { idKey, isResponse, messagesIn, type Message } from "../wire/jsonrpc.ts";
import { carriesMessage, readSse } from "../wire/sse.ts";
import type { Piece } from "./fixture-text.ts";

/** The members of `params` that hold a server's handle, and where a result gives each out. */
const HANDLES: [member: string, source: JsonPath][] = [
  ["cursor", ["result", "nextCursor"]],
  ["requestState", ["result", "requestState"]],
  ["taskId", ["result", "task", "taskId"]],
  ["taskId", ["result", "taskId"]],
];

export const stepName = (index: number) => `step${index + 1}`;

export function eventsOf(step: Exchange) {
  if (step.transport === "stdio" || mediaType(step.response?.headers ?? []) !== MEDIA.sse)
    return [];
  return readSse(step.response?.body ?? "").filter((item) => item.kind === "event");
}

export function answersOf(step: Exchange): Message[] {
  if (step.transport === "stdio") return step.lines.flatMap(messagesIn);
  const events = eventsOf(step);
  if (events.length === 0) return messagesIn(step.response?.body ?? "");
  return events.filter(carriesMessage).flatMap(({ data }) => messagesIn(data));
}

/** The variable for a part of the latest earlier answer that passes the test. */
function from(earlier: readonly Exchange[], test: (step: Exchange) => boolean, part: string) {
  const index = earlier.findLastIndex(test);
  return index === -1 ? undefined : { variable: `${stepName(index)}.response.${part}` };
}

export function linkedHeader([name, value]: Header, earlier: readonly Exchange[]): Piece[] {
  if (sameName(name, HEADER.lastEventId)) {
    const source = earlier.findLast((step) => eventsOf(step).some(({ id }) => id === value));
    const place = source && eventsOf(source).findIndex(({ id }) => id === value);
    return [from(earlier, (step) => step === source, `events[${place}].id`) ?? value];
  }
  const issued = (step: Exchange) =>
    step.transport === "http" && header(step.response?.headers ?? [], HEADER.session);
  const session = value.trim();
  const link = session && from(earlier, (s) => issued(s) === session, `headers.${HEADER.session}`);
  return link ? replaced([value], "", session, link) : [value];
}

/** Over HTTP+SSE, the stream says where to post. */
export function linkedUrl({ request }: HttpExchange, earlier: readonly Exchange[]) {
  const names = (step: Exchange) =>
    step.transport === "http" &&
    eventsOf(step).some(
      ({ event, data }) =>
        event === "endpoint" &&
        URL.canParse(data, step.request.url) &&
        new URL(data, step.request.url).href === request.url,
    );
  return from(earlier, names, "endpoint");
}

export function linkedBody(body: string, earlier: readonly Exchange[]): Piece[] {
  const [message, second] = messagesIn(body);
  if (!message || second) return [body];
  if (isResponse(message)) return linkedReply(body, message.id, earlier);
  return HANDLES.reduce<Piece[]>(
    (pieces, [member, source]) => {
      const handle = at(message.params, member);
      if (typeof handle !== "string" || handle === "") return pieces;
      const gave = (step: Exchange) =>
        answersOf(step).some((m) => at(m.value, ...source) === handle);
      const link = from(earlier, gave, `body.$${formatPath(source)}`);
      const text = JSON.stringify(handle).slice(1, -1);
      return link ? replaced(pieces, `"${member}":"`, text, link) : pieces;
    },
    [body],
  );
}

/** A reply to the server's own request repeats the id that the server chose. */
function linkedReply(body: string, id: unknown, earlier: readonly Exchange[]): Piece[] {
  if (typeof id !== "string" && typeof id !== "number") return [body];
  const place = (step: Exchange) =>
    answersOf(step)
      .filter((message) => message.kind === "request")
      .findIndex((request) => idKey(request.id) === idKey(id));
  const asked = earlier.findLast((step) => place(step) !== -1);
  const link = asked && from(earlier, (step) => step === asked, `requests[${place(asked)}].id`);
  if (!link) return [body];
  return typeof id === "string"
    ? replaced([body], '"id":"', JSON.stringify(id).slice(1, -1), link)
    : replaced([body], '"id":', String(id), link);
}

/** Puts `link` in the place of `text`, where that first follows `before`. */
function replaced(pieces: Piece[], before: string, text: string, link: Piece): Piece[] {
  return pieces.flatMap((piece) => {
    if (typeof piece !== "string" || !piece.includes(before + text)) return [piece];
    const start = piece.indexOf(before + text) + before.length;
    return [piece.slice(0, start), link, piece.slice(start + text.length)];
  });
}
