/** The places at which a layer (a fault, a freedom, a module, the probe) wraps the clean server. */
import type { Revision, Transport } from "../../spec/revisions.ts";
import type { Header } from "../../wire/headers.ts";
import type { JsonObject } from "../../wire/json.ts";
import type { Message, Request } from "../../wire/jsonrpc.ts";
import type { Call } from "./call.ts";
import type { Awaitable, ServerDefinition } from "./definition.ts";
import type { Server } from "./server.ts";
import type { ServerSession } from "./session.ts";

export interface IncomingRequest {
  method: string;
  url: URL;
  /** As they were on the wire. */
  headers: Header[];
  body: string;
  /** Whose login it came with. The layer that checks tokens fills it in. */
  user?: string;
  /** Numbers the TCP connection. */
  connection: number;
  /** Aborts when the answer is over or the client has gone. */
  signal: AbortSignal;
  server: Server;
}

export type Chunk = string | Buffer;

export interface HttpAnswer {
  status: number;
  statusText?: string;
  headers: Header[];
  /** The kit's streams yield one event or comment at a time. One that throws cuts the connection. */
  body?: Chunk | AsyncIterable<Chunk>;
}

export interface Stdio {
  server: Server;
  /** Writes these very bytes to the standard output. */
  write(bytes: Chunk): void;
  stderr(bytes: Chunk): void;
  exit(code: number): void;
}

/** How a message came, and the way back. */
export interface ReplyRoute {
  transport: Transport;
  /** The legacy session. On stdio there is one before `initialize` too. */
  session?: ServerSession;
  http?: IncomingRequest;
  /** Delivers the text of a message ahead of the response. */
  deliver: (text: string) => void;
}

/** What is known about one message on its way in or out. */
export interface Context extends ReplyRoute {
  server: Server;
  /** Undefined until a legacy session has negotiated one. */
  revision?: Revision;
  /** The request that is being answered, if any. */
  request?: Request;
  /** The HTTP status that goes with an error response. */
  status?: number;
  /** Sends a message ahead of the response, through the `outgoing` and `text` hooks. */
  send(message: JsonObject): void;
}

/** Every hook is optional. The first layer is the outermost. */
export interface Layer {
  /** Changes what the server offers, before it starts. */
  setup?(definition: ServerDefinition): void;

  /** Wraps each HTTP exchange, on any path, before the origin is checked. */
  http?(
    request: IncomingRequest,
    next: (request: IncomingRequest) => Promise<HttpAnswer>,
  ): Awaitable<HttpAnswer>;

  /** Runs when the server starts on stdio. */
  start?(io: Stdio): void;
  /** Wraps each read from the standard input. */
  stdin?(bytes: Buffer, next: (bytes: Buffer) => void, io: Stdio): void;
  /** Wraps each line of the standard input, without its newline. */
  line?(text: string, next: (text: string) => void, io: Stdio): void;
  /** Wraps each write of a message to the standard output, with its newline. */
  stdout?(line: Chunk, next: (bytes: Chunk) => void, io: Stdio): void;
  /** Wraps the shutdown that follows the end of the standard input. */
  eof?(next: () => void, io: Stdio): void;

  /** Wraps each message from the client, before it is validated. Returns the response, if any. */
  message?(
    message: Message,
    next: (message: Message) => Promise<JsonObject | undefined>,
    context: Context,
  ): Awaitable<JsonObject | undefined>;
  /**
   * Wraps each valid request, of known method or not. Returns the result or throws an `RpcError`.
   * The kit then adds what a modern result lacks: `resultType`, cache hints, the server's name.
   */
  method?(call: Call, next: (call: Call) => Promise<JsonObject>): Awaitable<JsonObject>;
  /** Sees each finished message to the client. Edit it, or return those to send in its place. */
  outgoing?(message: JsonObject, context: Context): JsonObject[] | void;
  /** Respells the JSON text of each message to the client. */
  text?(text: string, context: Context): string;
}

/** Nests the hooks that `wrap` finds in each layer around `inner`. */
export function nest<Input, Output>(
  layers: readonly Layer[],
  inner: (input: Input) => Output,
  wrap: (layer: Layer, next: (input: Input) => Output) => ((input: Input) => Output) | undefined,
): (input: Input) => Output {
  return layers.reduceRight((next, layer) => wrap(layer, next) ?? next, inner);
}
