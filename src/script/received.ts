/** What came back for one step, as `.jq` filters and later steps see it. */
import type { Exchange } from "../capture/exchange.ts";
import type { Answer } from "../client/answer.ts";
import { MEDIA } from "../spec/names.ts";
import { mediaType, type Header } from "../wire/headers.ts";
import { at, parseJson, type Json, type JsonObject, type JsonPath } from "../wire/json.ts";
import { messagesIn, type Message } from "../wire/jsonrpc.ts";
import { carriesMessage, readSse, type SseEvent } from "../wire/sse.ts";

export interface Received {
  /** Null over stdio. */
  status: number | null;
  /** Names are in lower case, and the values of a repeated header are joined with commas. */
  headers: Record<string, string>;
  /** The text as it arrived. */
  body: string;
  /** Every JSON-RPC message in it. */
  messages: JsonObject[];
  /** The response to the step's request. */
  response: JsonObject | null;
  /** The events of a stream. */
  events: SseEvent[];
  /** How the server's process ended, if it did so during this step. */
  exit: string | null;
  /** The server has ended its HTTP answer. False while a stream is open, and over stdio. */
  ended: boolean;
}

export function receivedOf(answer: Answer): Received {
  const { exchange, call } = answer;
  const events = call?.items.filter((item) => item.kind === "event") ?? [];
  return {
    status: answer.status ?? null,
    headers: headerMap(answer.headers),
    body: answer.body,
    messages: answer.messages.map(({ value }) => value),
    response: answer.response?.value ?? null,
    events: events.map(({ data, event, id }) => ({ data, event, id })),
    exit: (exchange.transport === "stdio" && exchange.exit) || null,
    ended: ["complete", "server-closed"].includes(call?.exchange.ending ?? ""),
  };
}

/** The events in the answer of a recorded exchange. */
export function eventsIn(exchange: Exchange): SseEvent[] {
  const response = exchange.transport === "http" ? exchange.response : undefined;
  if (!response || mediaType(response.headers) !== MEDIA.sse) return [];
  return readSse(response.body ?? "").filter((item) => item.kind === "event");
}

/** The messages in the answer of a recorded exchange. */
export function messagesReceived(exchange: Exchange): Message[] {
  if (exchange.transport === "stdio") return exchange.lines.flatMap(messagesIn);
  const events = eventsIn(exchange);
  if (events.length === 0) return messagesIn(exchange.response?.body ?? "");
  return events.filter(carriesMessage).flatMap(({ data }) => messagesIn(data));
}

function headerMap(headers: readonly Header[]): Record<string, string> {
  const joined = new Map<string, string>();
  for (const [name, value] of headers) {
    const earlier = joined.get(name.toLowerCase());
    joined.set(name.toLowerCase(), earlier === undefined ? value : `${earlier}, ${value}`);
  }
  return Object.fromEntries(joined);
}

/** Takes a value out of an answer. Undefined means that it is not there, or not yet. */
export type Selector = (answer: Received) => Json | undefined;

/** Reads what follows `name.response.` in a variable. */
export function selectorOf(text: string): Selector | undefined {
  const [, part, rest = ""] = /^(\w+)(.*)$/s.exec(text) ?? [];
  const path = pathOf(rest.replace(/^\.\$/, ""));
  switch (part) {
    case "status":
      return ({ status }) => status ?? undefined;
    case "headers":
      return rest.length > 1
        ? ({ headers }) => at(headers, rest.slice(1).toLowerCase())
        : undefined;
    case "body":
      if (rest === "" || rest === ".*") return ({ body }) => body;
      return path && ((answer) => inContent(answer, path));
    case "requests": {
      const isRequest = ({ id, method }: JsonObject) => id !== undefined && method !== undefined;
      return path && (({ messages }) => at(messages.filter(isRequest), ...path));
    }
    case "events":
      return path && (({ events }) => at(events, ...path));
    case "lastEventId":
      return ({ events }) => events.findLast(({ id }) => id)?.id;
    case "endpoint":
      return ({ events }) => events.find(({ event }) => event === "endpoint")?.data;
    default:
      return undefined;
  }
}

/** A server may answer with JSON or with a stream, and one path should serve for both. */
function inContent({ body, response, messages }: Received, path: JsonPath): Json | undefined {
  const parsed = parseJson(body);
  if (parsed.ok || response) return at(parsed.ok ? parsed.value : response, ...path);
  // An HTTP+SSE stream holds the responses of other steps.
  const responses = messages.filter(({ method }) => method === undefined);
  return responses.map((one) => at(one, ...path)).findLast((value) => value !== undefined);
}

/** The part of JSONPath that names one value: members and indexes. */
function pathOf(text: string): JsonPath | undefined {
  const steps = [...text.matchAll(/\.([^.[\]*]+)|\.?\[(?:(\d+)|"([^"]*)"|'([^']*)')\]/gy)];
  if (steps.map(([whole]) => whole).join("") !== text) return undefined;
  return steps.map(([, name, index, double, single]) => name ?? double ?? single ?? Number(index));
}
