/** One HTTP exchange, as its answer arrives. */
import { isUtf8 } from "node:buffer";
import type { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import zlib from "node:zlib";
import type { HttpExchange } from "../capture/exchange.ts";
import type { Ending } from "../capture/frames.ts";
import type { Channel } from "../capture/tape.ts";
import { MEDIA } from "../spec/names.ts";
import { fromRaw, header, mediaType, type Header } from "../wire/headers.ts";
import { MAX_MESSAGE_BYTES } from "../wire/json.ts";
import { readPayload, type Message } from "../wire/jsonrpc.ts";
import { carriesMessage, sseReader, type SseItem } from "../wire/sse.ts";
import { ENDLESS, MAX_UNASKED, networkFailure, TOO_DEEP, TOO_LARGE } from "./failure.ts";
import type { Failure } from "./failure.ts";
import { Changing } from "./link.ts";

export interface CallListeners {
  onMessage?: (message: Message) => void;
  /** Each event and comment of a stream, as it arrives. */
  onItem?: (item: SseItem) => void;
  /** Keep nothing of a stream, so that it may run for ever. The listeners still hear it all. */
  forget?: boolean;
}

export class HttpCall extends Changing {
  /** The JSON-RPC messages of the answer so far. */
  readonly messages: Message[] = [];
  readonly items: SseItem[] = [];
  failure?: Failure;
  /** What a timeout would mean, while the request still waits for a proxy. */
  stalled?: Failure;
  /** Ends the connection. */
  hangUp: () => void = () => {};
  /** Says that nobody waits for it any more, so that it leaves room for another request. */
  release: () => void = () => {};
  /** The bytes that we hold, which for a forgotten stream are those of its unfinished event. */
  #held = 0;

  constructor(
    /** Grows as the answer arrives. */
    readonly exchange: HttpExchange,
    private readonly channel: Channel,
    private readonly listeners: CallListeners,
  ) {
    super();
  }

  get status(): number | undefined {
    return this.exchange.response?.status;
  }

  get headers(): Header[] {
    return this.exchange.response?.headers ?? [];
  }

  get body(): string {
    return this.exchange.response?.body ?? "";
  }

  get isStream(): boolean {
    return mediaType(this.headers) === MEDIA.sse;
  }

  /** Waits for the status and the headers. */
  head(ms: number): Promise<boolean> {
    return this.until(() => this.exchange.response, ms);
  }

  /** Waits for the exchange to end, in whatever way. */
  done(ms: number): Promise<boolean> {
    return this.until(() => this.over, ms);
  }

  /** Gives it up from our side. */
  close(failure?: Failure): void {
    this.#end(failure?.unsent ? "unsent" : "client-closed", failure);
  }

  /** The network or the server ended it. */
  break(failure: Failure): void {
    this.#end(failure.unsent ? "unsent" : "server-closed", failure);
  }

  receive(incoming: IncomingMessage): void {
    const status = incoming.statusCode ?? 0;
    const headers = fromRaw(incoming.rawHeaders);
    const response = { status, headers, body: "" };
    this.exchange.response = response;
    this.channel({ kind: "response", status, statusText: incoming.statusMessage, headers });

    const feed = this.isStream ? sseReader((item) => this.#item(item)) : undefined;
    const decoder = new StringDecoder();
    const body = unpacked(incoming, header(headers, "content-encoding"));
    body.on("data", (bytes: Buffer) => {
      if (this.over) return;
      if ((this.#held += bytes.length) > MAX_MESSAGE_BYTES) return this.close(TOO_LARGE);
      const text = decoder.write(bytes);
      const whole = isUtf8(bytes) && Buffer.byteLength(text) === bytes.length;
      this.channel({ kind: "data", ...(whole ? { text } : { base64: bytes.toString("base64") }) });
      if (!feed || !this.listeners.forget) response.body += text;
      feed?.(text);
      this.changed();
    });
    body.on("end", () => {
      if (this.over) return;
      response.body += decoder.end();
      if (!feed && response.body !== "") this.#read(response.body.replace(/^\uFEFF/, ""));
      this.#end("complete");
    });
    for (const stream of new Set([incoming, body])) {
      stream.on("error", (error) => this.break(networkFailure(error, "the server", false)));
    }
    this.changed();
  }

  #item(item: SseItem): void {
    if (this.over) return;
    if (this.listeners.forget) this.#held = 0;
    else if (this.items.push(item) > MAX_UNASKED) return this.close(ENDLESS);
    this.listeners.onItem?.(item);
    if (item.kind === "event" && carriesMessage(item)) this.#read(item.data);
  }

  #read(text: string): void {
    const payload = readPayload(text);
    if (payload.kind === "too-deep") this.close(TOO_DEEP);
    if (payload.kind !== "messages") return;
    for (const message of payload.messages) {
      if (!this.listeners.forget || !this.isStream) this.messages.push(message);
      this.listeners.onMessage?.(message);
    }
  }

  #end(how: Ending, failure?: Failure): void {
    if (this.over) return;
    this.failure = failure;
    this.exchange.ending = how;
    this.channel({ kind: "end", how, error: failure?.detail });
    if (how !== "complete") this.hangUp();
    this.changed(true);
  }
}

function unpacked(incoming: IncomingMessage, coding = ""): Readable {
  // Flushing keeps a packed stream's events on time, and lets an empty body end quietly.
  const { Z_SYNC_FLUSH, BROTLI_OPERATION_FLUSH } = zlib.constants;
  if (/^(x-)?gzip$|^deflate$/i.test(coding)) {
    return incoming.pipe(zlib.createUnzip({ finishFlush: Z_SYNC_FLUSH }));
  }
  if (!/^br$/i.test(coding)) return incoming;
  return incoming.pipe(zlib.createBrotliDecompress({ finishFlush: BROTLI_OPERATION_FLUSH }));
}
