/** What has come back for one step of a session. It keeps growing while more arrives. */
import type { Exchange } from "../capture/exchange.ts";
import type { Header } from "../wire/headers.ts";
import { isObject, type JsonObject } from "../wire/json.ts";
import { idKey, isResponse, type Message, type Response } from "../wire/jsonrpc.ts";
import type { Failure } from "./failure.ts";
import type { CallListeners, HttpCall } from "./http-call.ts";
import { Changing } from "./link.ts";

export class Answer extends Changing {
  /** Every message that came with it, the response included. */
  readonly messages: Message[] = [];
  /** The response to our request, even one with the wrong id. */
  response?: Response;
  /** An error without an id that came meanwhile. It may have been meant for a notification. */
  doubtful?: Response;
  failure?: Failure;
  /** The steps that a repro must send first. */
  before: Exchange[] = [];
  /** How long we waited for it. */
  tookMs = 0;
  /** The server let it wait while it answered later requests. */
  overtaken = false;
  /** Its connection was reset or cut, and we sent the request again. */
  resent = false;
  /** Stops listening, and over HTTP hangs up. */
  close: () => void = () => this.finish();

  constructor(
    /** The message that we sent. */
    readonly request: JsonObject | undefined,
    readonly exchange: Exchange,
    private readonly listeners: CallListeners,
    /** Over HTTP. */
    readonly call?: HttpCall,
  ) {
    super();
    this.queued = call?.queued?.then(() => (this.queued = undefined));
  }

  get status(): number | undefined {
    return this.call?.status;
  }

  get headers(): Header[] {
    return this.call?.headers ?? [];
  }

  get body(): string {
    return this.exchange.transport === "stdio"
      ? this.exchange.lines.join("\n")
      : (this.exchange.response?.body ?? "");
  }

  /** It is a result, and not an error or nothing. */
  get ok(): boolean {
    return this.response?.kind === "result";
  }

  get result(): JsonObject | undefined {
    const { response } = this;
    return response?.kind === "result" && isObject(response.result) ? response.result : undefined;
  }

  /** The code of a JSON-RPC error. */
  get code(): number | undefined {
    return this.response?.kind === "error" ? this.response.code : undefined;
  }

  /** The whole exchange, from the handshake on. */
  get steps(): Exchange[] {
    return [...this.before, this.exchange];
  }

  /** There is nothing more to wait for: a response, the end, or the stream that a GET asked for. */
  get settled(): boolean {
    const { exchange, call } = this;
    const opened = exchange.transport === "http" && exchange.request.method === "GET";
    return this.over || this.response !== undefined || (opened && call?.isStream === true);
  }

  /** A wire hands over a message. A response with the right id outranks one without. */
  take(message: Message, mayAnswer = true): void {
    if (!this.listeners.forget) this.messages.push(message);
    if (mayAnswer && isResponse(message)) {
      const matches = (response: Response) => idKey(response.id) === idKey(this.request?.id);
      if (!this.response || (matches(message) && !matches(this.response))) this.response = message;
    }
    this.listeners.onMessage?.(message);
    this.changed();
  }

  doubt(response: Response): void {
    this.doubtful ??= response;
    this.changed();
  }

  /** A wire says that something else has changed. */
  touch(): void {
    this.changed();
  }

  /** A wire says that no more will come. */
  finish(failure?: Failure): void {
    if (this.over) return;
    if (!this.response) this.failure ??= failure;
    this.changed(true);
  }
}
