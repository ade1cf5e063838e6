/** What came back for one step, as `.jq` filters and later steps see it. */
import type { Header } from "../wire/headers.ts";
import { at, parseJson, type Json, type JsonObject, type JsonPath } from "../wire/json.ts";
import { idKey, isResponse, messagesIn, type Message } from "../wire/jsonrpc.ts";
import type { SseEvent } from "../wire/sse.ts";

export interface Answer {
  name: string | null;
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
}

export function headerMap(headers: readonly Header[]): Record<string, string> {
  const joined = new Map<string, string>();
  for (const [name, value] of headers) {
    const earlier = joined.get(name.toLowerCase());
    joined.set(name.toLowerCase(), earlier === undefined ? value : `${earlier}, ${value}`);
  }
  return Object.fromEntries(joined);
}

/** The ids of the requests in what a step sends, as `idKey` spells them. */
export function askedIn(body: string): string[] {
  const whole = messagesIn(body);
  return (whole.length > 0 ? whole : body.split("\n").flatMap(messagesIn)).flatMap((message) =>
    message.kind === "request" ? [idKey(message.id)] : [],
  );
}

/** A response under the wrong id is still the response: the filter is there to notice that. */
export function responseTo(asked: readonly string[], messages: readonly Message[]) {
  const responses = messages.filter(isResponse);
  const own = responses.find(({ id }) => idKey(id) === asked.at(-1));
  return (own ?? responses.at(-1))?.value ?? null;
}

/** Takes a value out of an answer. Undefined means that it is not there, or not yet. */
export type Selector = (answer: Answer) => Json | undefined;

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
      return path && ((answer) => at(contentOf(answer), ...path));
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
function contentOf({ body, response }: Answer): Json {
  const parsed = parseJson(body);
  return parsed.ok ? parsed.value : response;
}

/** The part of JSONPath that names one value: members and indexes. */
function pathOf(text: string): JsonPath | undefined {
  const steps = [...text.matchAll(/\.([^.[\]*]+)|\.?\[(?:(\d+)|"([^"]*)"|'([^']*)')\]/gy)];
  if (steps.map(([whole]) => whole).join("") !== text) return undefined;
  return steps.map(([, name, index, double, single]) => name ?? double ?? single ?? Number(index));
}
