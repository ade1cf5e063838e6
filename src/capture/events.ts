/** What the transcript makes of frames: messages, paired and placed in their sessions. */
import type { Era, Revision, Transport } from "../spec/revisions.ts";
import type { JsonObject } from "../wire/json.ts";
import type { Message, Payload, Request, Response } from "../wire/jsonrpc.ts";
import type { Line } from "../wire/lines.ts";
import type { SseItem } from "../wire/sse.ts";
import type { Exchange, HttpExchange } from "./exchange.ts";

export type Side = "client" | "server";

/** What one side has said about itself. Undefined means that the capture does not show it. */
export interface Declared {
  info?: JsonObject;
  capabilities?: JsonObject;
  /** The versions that a modern server has listed. */
  versions?: unknown[];
}

/**
 * A legacy session; in the modern era, one client's requests to one endpoint or process. A process
 * that is spoken to in both eras has a session for each. Keep state about one in a `WeakMap`.
 * An event sees it as it stands once that event is taken into account.
 */
export interface SessionState {
  id: number;
  transport: Transport;
  /** The era in which the client speaks. */
  era: Era;
  /** No id tells its requests from another client's, so it may hold several clients' traffic. */
  ambiguous: boolean;
  /** The capture shows how it began. */
  sawStart: boolean;
  /** The negotiated revision of a legacy session. */
  revision?: Revision;
  /** When the server's `initialize` result arrived. */
  negotiatedAt?: number;
  /** The value of `Mcp-Session-Id`. */
  sessionId?: string;
  /** The client has sent `notifications/initialized`. */
  initialized: boolean;
  /** In the modern era, `client` is what its latest request said; prefer the request's `_meta`. */
  client: Declared;
  server: Declared;
  /** The tools that the server has listed, by name, as last listed. */
  tools: Map<string, JsonObject>;
  /** The exchanges that a repro must send first: the handshake, if there is one. */
  opening: Exchange[];
  /** The latest responses that gave out a cursor, a task or a request state, which a repro may need. */
  issuers: readonly { askedIn: Exchange; response: Response }[];
}

interface Base {
  at: number;
  channel: number;
  session: SessionState;
  /** The revision that governs this event, if the capture shows one that we know. */
  revision: Revision | undefined;
  /** The capture shows only that the revision is a legacy one; `revision` is the likeliest. */
  assumed?: boolean;
  /** On stdio, for what answers no request: the latest requests that may have caused it. */
  causes?: Exchange[];
  /** The step that it belongs to. It grows until that step ends. */
  exchange: Exchange;
}

interface HttpBase extends Base {
  exchange: HttpExchange;
  /** The request's body: undefined when it is empty or the capture lacks it. */
  sent: Payload | undefined;
}

export interface MessageEvent extends Base {
  type: "message";
  from: Side;
  message: Message;
  /** The payload that held it, verbatim. */
  text: string;
  batch: boolean;
  /** The request that a response answers. Over HTTP it may be paired despite a wrong id. */
  answers?: Request;
  /** The step in which that request was sent. */
  askedIn?: Exchange;
  /** The request whose HTTP answer carried this message. */
  during?: Request;
}

/** What a client has learnt on its way to a token. */
export interface Login {
  /** The MCP exchange that got the 401, or the 403 for too little scope. */
  challenge: HttpExchange;
  resource?: { document: JsonObject; exchange: HttpExchange };
  /** The client has asked for the resource's metadata somewhere in vain. */
  lacksResource?: boolean;
  server?: { document: JsonObject; exchange: HttpExchange };
  /** The latest registration that succeeded. */
  registration?: { document: JsonObject; exchange: HttpExchange };
  /** The latest authorization request. */
  authorization?: { params: URLSearchParams; exchange: HttpExchange };
  /** The latest token response. */
  tokens?: { document: JsonObject; exchange: HttpExchange };
}

/** One OAuth exchange, read. */
export interface LoginStepReading {
  /** `callback` is the browser's request to the client's redirect URI. */
  step:
    | "resource-metadata"
    | "server-metadata"
    | "registration"
    | "authorization"
    | "callback"
    | "token"
    | "refresh";
  /** The request's query or form. Undefined if the capture lacks the form. */
  params?: URLSearchParams;
  /** The JSON object in the answer, or the parameters of an authorization response. */
  answer?: JsonObject;
  /**
   * `malformed` is a success that lacks what the step is for, such as an access token. `pending`
   * leads on to a page or another address. `unknown` means that the capture shows no whole answer.
   */
  outcome: "ok" | "refused" | "malformed" | "pending" | "unknown";
  /** For a step that is refused or malformed: why, in the error's own words if it has any. */
  error?: string;
}

export type TranscriptEvent =
  | MessageEvent
  /** Comes before the `message` events of its body. */
  | (HttpBase & { type: "request"; invalidUtf8: boolean })
  /** The status and headers have arrived. */
  | (HttpBase & { type: "response" })
  /** Comes before the `message` events of its data. */
  | (HttpBase & {
      type: "sse";
      item: SseItem;
      payload?: Payload;
      /** It is the first event of its stream. */
      first: boolean;
    })
  /** The exchange is over. `received` is the body, unless it is a stream, empty or unknown. */
  | (HttpBase & {
      type: "end";
      received: Payload | undefined;
      /** How long no data had come when it ended. */
      quietMs: number;
      /** The last response in it. */
      response: Response | undefined;
      invalidUtf8: boolean;
      /** Empty when the capture does not show the answer. */
      unanswered: Request[];
    })
  /**
   * A server that has asked for a login has answered a request. Unlike `response`, it does not wait
   * for the server to show its revision: it comes in its place among the steps, with the request's.
   */
  | (HttpBase & { type: "access" })
  /** An OAuth exchange that follows a 401, once it is over. Its session is that of the 401. */
  | (Base &
      LoginStepReading & { type: "login"; exchange: HttpExchange; login: Login; endedAt: number })
  /** Every stdio line, before its `message` events. */
  | (Base & { type: "line"; from: Side; line: Line })
  | (Base & {
      type: "exit";
      code: number | null;
      signal: string | null;
      /** The client had closed the standard input. */
      afterEof: boolean;
      /** How long a whole message had stood on stdout with no newline after it. 0 if none had. */
      unendedMs: number;
      unanswered: Request[];
    });

export type EventOf<Type extends TranscriptEvent["type"]> = Extract<
  TranscriptEvent,
  { type: Type }
>;

export function senderOf(event: TranscriptEvent): Side {
  if ("from" in event) return event.from;
  return event.type === "request" ? "client" : "server";
}

export type Emit = (event: TranscriptEvent) => void;
