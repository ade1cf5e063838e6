/** Which of the protocol's freedoms a program uses, and which SDK its bytes give away. */
import {
  senderOf,
  type MessageEvent,
  type Side,
  type TranscriptEvent,
} from "../../capture/events.ts";
import type { Exchange, HttpExchange } from "../../capture/exchange.ts";
import { MEDIA } from "../../spec/names.ts";
import { header, headerValues, isChunked, mediaType } from "../../wire/headers.ts";
import { at, objectAt } from "../../wire/json.ts";
import { messagesIn, type Message } from "../../wire/jsonrpc.ts";
import type { Peer } from "../../results/run.ts";

export const SERVER_HABITS = {
  sse: "SSE answers",
  json: "JSON answers",
  comments: "SSE comments",
  priming: "priming events",
  pages: "paged lists",
  sessions: "session ids",
} as const;

const METHOD_FIRST = /^method,(params,)?jsonrpc,id$/;
const BARE_FETCH = /^(node$|undici$|Mozilla\/)/;
const SDKS = { typescript: "official TypeScript SDK", python: "official Python SDK" };

const present = (habits: Record<string, unknown>) =>
  Object.keys(habits).filter((name) => habits[name]);

function requestHabits({ method, headers }: HttpExchange["request"]): string[] {
  const ours = headers.map(([name]) => name).filter((name) => /^mcp-/i.test(name));
  return present({
    "header names in lower case": ours.some((name) => name === name.toLowerCase()),
    "header names in upper case": ours.some((name) => name === name.toUpperCase()),
    "a chunked body": isChunked(headers),
    "a charset on Content-Type": /charset=/i.test(header(headers, "content-type") ?? ""),
    "Accept on two lines": headerValues(headers, "accept").length > 1,
    "SSE first in Accept": method === "POST" && header(headers, "accept")?.startsWith(MEDIA.sse),
    "a GET stream": method === "GET" && header(headers, "accept")?.includes(MEDIA.sse),
  });
}

function messageHabits(message: Message): string[] {
  if (message.kind !== "request") return [];
  const { id, params } = message;
  const metaKeys = Object.keys(objectAt(params, "_meta") ?? {});
  return present({
    "string ids": typeof id === "string" && !/^\d+$/.test(id),
    "digit strings as ids": typeof id === "string" && /^\d+$/.test(id),
    "the id 0": id === 0,
    "requests without params": params === undefined,
    "a vendor's key in _meta": metaKeys.some((key) =>
      /^(?!io\.modelcontextprotocol\/).*\//.test(key),
    ),
  });
}

/** The habits of the client that sent these steps. */
export function clientHabitsIn(exchanges: readonly Exchange[]): Set<string> {
  return new Set(
    exchanges.flatMap((exchange) =>
      exchange.transport === "http"
        ? [
            ...requestHabits(exchange.request),
            ...messagesIn(exchange.request.body ?? "").flatMap(messageHabits),
          ]
        : exchange.writes.join("").split("\n").flatMap(messagesIn).flatMap(messageHabits),
    ),
  );
}

interface Seen {
  habits: Set<string>;
  /** It has sent a request whose members stand in the order of the official SDKs. */
  methodFirst?: boolean;
  /** The order of the members in its first result. */
  result?: string;
  /** Its HTTP library, or a trait of its first result. */
  runtime?: "python" | "fetch";
}

export class Habits {
  readonly #seen: Record<Side, Seen> = {
    client: { habits: new Set() },
    server: { habits: new Set() },
  };

  /** `only` leaves out a side that we played ourselves. */
  constructor(private readonly only?: Side) {}

  saw(event: TranscriptEvent): void {
    const { client, server } = this.#seen;
    if (this.only && senderOf(event) !== this.only) return;
    if (event.type === "message") this.#message(event);
    else if (event.type === "request") {
      const { headers } = event.exchange.request;
      for (const habit of requestHabits(event.exchange.request)) client.habits.add(habit);
      const agent = header(headers, "user-agent") ?? "";
      if (agent.startsWith("python-httpx")) client.runtime = "python";
      else if (header(headers, "sec-fetch-mode") && BARE_FETCH.test(agent))
        client.runtime ??= "fetch";
    } else if (event.type === "response" && event.exchange.response?.status === 200) {
      const { request, response } = event.exchange;
      const type = request.method === "POST" && mediaType(response.headers);
      if (type === MEDIA.sse) server.habits.add(SERVER_HABITS.sse);
      if (type === MEDIA.json) server.habits.add(SERVER_HABITS.json);
      if (header(response.headers, "mcp-session-id")) server.habits.add(SERVER_HABITS.sessions);
    } else if (event.type === "sse") {
      const { item } = event;
      if (item.kind === "comment") server.habits.add(SERVER_HABITS.comments);
      if (item.kind === "event" && item.data === "") server.habits.add(SERVER_HABITS.priming);
    }
  }

  of(side: Side): Pick<Peer, "habits" | "sdk"> {
    return { habits: [...this.#seen[side].habits].sort(), sdk: sdkOf(side, this.#seen[side]) };
  }

  #message({ from, message }: MessageEvent): void {
    const seen = this.#seen[from];
    for (const habit of messageHabits(message)) seen.habits.add(habit);
    if (message.kind === "request")
      seen.methodFirst ||= METHOD_FIRST.test(Object.keys(message.value).join());
    if (message.kind !== "result") return;
    seen.result ??= Object.keys(message.value).join();
    if (at(message.result, "nextCursor")) seen.habits.add(SERVER_HABITS.pages);
    const [capability] = Object.keys(objectAt(message.result, "capabilities") ?? {});
    if (capability === "experimental") seen.runtime = "python";
  }
}

/** Only an order of members that nobody writes by hand counts, so an unknown SDK stays unnamed. */
function sdkOf(side: Side, { methodFirst, result, runtime }: Seen): string | undefined {
  const resultFirst = result === "result,jsonrpc,id";
  const resultLast = result === "jsonrpc,id,result";
  if (side === "server") {
    if (resultFirst) return SDKS.typescript;
    return resultLast && runtime === "python" ? SDKS.python : undefined;
  }
  if (resultFirst) return SDKS.typescript;
  // Other libraries order their requests the same way, so that alone names nobody.
  if (!methodFirst) return undefined;
  if (runtime === "fetch") return result === undefined ? SDKS.typescript : undefined;
  return runtime === "python" ? SDKS.python : undefined;
}
