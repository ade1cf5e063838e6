import { HEADER, MEDIA } from "../../spec/names.ts";
import { header, mediaType } from "../../wire/headers.ts";
import {
  idKey,
  isResponse,
  readPayload,
  type Payload,
  type Request,
  type Response,
} from "../../wire/jsonrpc.ts";
import { carriesMessage, type SseItem } from "../../wire/sse.ts";
import type { EventOf } from "../events.ts";
import type { HttpExchange } from "../exchange.ts";
import type { Ending, Frame, FrameOf } from "../frames.ts";
import type { Follower } from "./follower.ts";
import { Body } from "./body.ts";
import { isForeign, isInitialize, type Conversation, type SentIn } from "./conversation.ts";
import type { Arrival, Directory } from "./directory.ts";
import type { Asked } from "../pairing.ts";

/** Follows one HTTP exchange that is MCP. */
export class HttpStep implements Follower {
  readonly #exchange: HttpExchange;
  readonly #requests: Request[];
  readonly #foreign: boolean;
  #unanswered: Request[];
  #body = new Body();
  #at: number;
  #heardAt: number;
  #events = 0;
  #lastResponse: Response | undefined;
  #opened: EventOf<"request"> | undefined;
  /** Items of an HTTP+SSE stream that a HAR file lists before the requests that they answer. */
  #early: { item: SseItem; payload?: Payload }[] | undefined;

  constructor(
    private readonly conversation: Conversation,
    private readonly arrival: Arrival,
    private readonly directory: Directory,
  ) {
    const { at, method, url, headers } = arrival.frame;
    this.#at = this.#heardAt = at;
    this.#exchange = {
      at,
      number: directory.nextNumber(),
      transport: "http",
      request: { method, url, headers, body: arrival.body },
    };
    this.#requests = arrival.messages.filter((message) => message.kind === "request");
    this.#unanswered = this.#requests;
    this.#foreign = conversation.session.era === "modern" && isForeign(arrival.messages[0]);
  }

  push(frame: Frame): void {
    this.#at = frame.at;
    if (frame.kind === "request") this.#request(frame);
    else if (frame.kind === "response") this.#response(frame);
    else if (frame.kind === "data") this.#data(frame);
    else if (frame.kind === "end") this.#end(frame.how);
  }

  abandon(): void {
    this.#end("unknown");
  }

  #request(frame: FrameOf<"request">): void {
    const { conversation, arrival } = this;
    const { session } = conversation;
    const { channel, at } = frame;
    const { sent, body = "", messages } = arrival;
    const exchange = this.#exchange;
    if (session.transport === "sse" && frame.method === "GET") session.opening.unshift(exchange);
    conversation.claim(header(frame.headers, HEADER.version));
    for (const message of messages) conversation.noteClient(message, exchange);
    const invalidUtf8 = frame.text === undefined && body.includes("\uFFFD");
    this.#opened = {
      type: "request",
      at,
      channel,
      session,
      revision: undefined,
      exchange,
      sent,
      invalidUtf8,
    };
    conversation.fromClient(this.#opened, this.#foreign);
    const batch = sent?.kind === "messages" && sent.batch;
    for (const message of messages) {
      const asked = isResponse(message) ? conversation.serverAsked.take(message) : undefined;
      conversation.fromClient(
        {
          type: "message",
          at,
          channel,
          session,
          revision: undefined,
          exchange,
          from: "client",
          message,
          text: body,
          batch,
          answers: asked?.request,
          askedIn: asked?.by.exchange,
        },
        this.#foreign,
      );
    }
    if (session.transport === "sse") this.directory.waiting.get(conversation)?.();
  }

  #response({ status, headers, channel, at }: FrameOf<"response">): void {
    const { conversation, arrival } = this;
    const { session } = conversation;
    const exchange = this.#exchange;
    exchange.response = { status, headers };
    if (mediaType(headers) === MEDIA.sse) {
      this.#body = new Body((item) => this.#item(item));
      const lasting = this.#requests[0]?.method === "subscriptions/listen";
      if (lasting || exchange.request.method === "GET") exchange.keptOpen = true;
    }
    if (this.#opened) this.directory.logins.answered(this.#opened, at);
    if (status < 300 && this.#isHandshake) {
      const sessionId = header(headers, HEADER.session);
      if (sessionId) this.directory.name(conversation, sessionId);
    }
    conversation.fromServer(
      { type: "response", at, channel, session, revision: undefined, exchange, sent: arrival.sent },
      this.#foreign,
    );
  }

  get #isHandshake(): boolean {
    const { era, transport } = this.conversation.session;
    return era === "legacy" && transport === "http" && this.#requests.some(isInitialize);
  }

  #data(frame: FrameOf<"data">): void {
    const { response } = this.#exchange;
    if (!response) return;
    this.#heardAt = frame.at;
    const piece = this.#body.keep(frame);
    response.body = this.#body.text;
    if (this.#body.omitted > 0) this.#exchange.omitted = this.#body.omitted;
    this.#body.read(piece);
  }

  #item(item: SseItem): void {
    const payload =
      item.kind === "event" && carriesMessage(item) ? readPayload(item.data) : undefined;
    const { conversation, directory } = this;
    if (directory.live || conversation.session.transport !== "sse")
      return this.#tell(item, payload);
    if (!this.#early) {
      directory.waiting.set(conversation, () => this.#catchUp(false));
      directory.atEnd.add(() => this.#catchUp(true));
    }
    (this.#early ??= []).push({ item, payload });
    this.#catchUp(false);
  }

  #catchUp(regardless: boolean): void {
    const early = this.#early ?? [];
    for (let next = early[0]; next; next = early[0]) {
      const [first] = next.payload?.kind === "messages" ? next.payload.messages : [];
      const unasked = first && isResponse(first) && !this.conversation.clientAsked.has(first);
      if (unasked && !regardless) return;
      early.shift();
      this.#tell(next.item, next.payload);
    }
  }

  #tell(item: SseItem, payload: Payload | undefined): void {
    const { conversation, arrival } = this;
    conversation.fromServer(
      {
        type: "sse",
        at: this.#at,
        channel: arrival.frame.channel,
        session: conversation.session,
        revision: undefined,
        exchange: this.#exchange,
        sent: arrival.sent,
        item,
        payload,
        first: item.kind === "event" && this.#events++ === 0,
      },
      this.#foreign,
    );
    if (item.kind === "event") this.#messages(payload, item.data);
  }

  #messages(payload: Payload | undefined, text: string): void {
    if (payload?.kind !== "messages") return;
    const { conversation, arrival } = this;
    const { session } = conversation;
    const { batch } = payload;
    for (const message of payload.messages) {
      if (isResponse(message)) this.#lastResponse = message;
      const asked = isResponse(message) ? this.#pair(message) : undefined;
      const answers = asked?.request;
      // On HTTP+SSE, the step that a repro must send is the POST, though the answer comes elsewhere.
      const exchange = (session.transport === "sse" && asked?.by.exchange) || this.#exchange;
      conversation.noteServer(message, exchange, answers, this.#at);
      conversation.fromServer(
        {
          type: "message",
          at: this.#at,
          channel: arrival.frame.channel,
          session,
          revision: undefined,
          exchange,
          from: "server",
          message,
          text,
          batch,
          answers,
          askedIn: asked?.by.exchange,
          during: answers && asked.by.exchange === this.#exchange ? answers : this.#requests[0],
        },
        this.#foreign,
      );
      if (!answers) continue;
      conversation.settle();
      if (message.kind === "result" && this.#isHandshake)
        this.directory.established(conversation, arrival);
    }
  }

  #pair(response: Response): Asked<SentIn> | undefined {
    const { conversation } = this;
    const { clientAsked, session } = conversation;
    const own = this.#unanswered.find(({ id }) => idKey(id) === idKey(response.id));
    // The answer to an HTTP request answers the one request in it, whatever the id.
    const sole = this.#requests.length === 1 ? this.#unanswered[0] : undefined;
    const shared = this.#body.isStream && session.era === "legacy" && !(sole && session.ambiguous);
    if (!own && shared && clientAsked.has(response)) return clientAsked.take(response);
    const request = own ?? sole;
    if (!request) return undefined;
    this.#unanswered = this.#unanswered.filter((other) => other !== request);
    clientAsked.remove(request);
    return { request, by: { exchange: this.#exchange, conversation } };
  }

  #end(how: Ending): void {
    const { conversation, arrival } = this;
    const { session } = conversation;
    const exchange = this.#exchange;
    const { response } = exchange;
    const body = this.#body;
    exchange.ending = body.gap ? "unknown" : how;
    const whole = exchange.ending === "complete";
    if (response && whole) response.body ??= "";

    let received = body.text && !body.isStream && !body.gap ? readPayload(body.text) : undefined;
    if (received?.kind === "syntax" && !whole) received = undefined;
    this.#messages(received, body.text ?? "");

    const accepted = response !== undefined && response.status < 300;
    const elsewhere = accepted && session.transport === "sse";
    const resumable = accepted && body.isStream && session.era === "legacy";
    // A request whose POST was reset may have arrived, and its response then comes on another stream.
    const reset = !response && how === "server-closed" && session.transport === "sse";
    if (!elsewhere && !resumable && !reset)
      for (const request of this.#unanswered) conversation.clientAsked.remove(request);
    const unanswered = elsewhere || exchange.ending === "unknown" ? [] : this.#unanswered;
    conversation.fromServer(
      {
        type: "end",
        at: this.#at,
        channel: arrival.frame.channel,
        session,
        revision: undefined,
        exchange,
        sent: arrival.sent,
        received,
        quietMs: this.#at - this.#heardAt,
        response: this.#lastResponse,
        invalidUtf8: body.invalidUtf8,
        unanswered,
      },
      this.#foreign,
    );
    if (accepted && this.#isHandshake && session.negotiatedAt === undefined)
      this.#unreadHandshake();
    if (!elsewhere || exchange.request.method === "GET") conversation.settle();
  }

  /** The capture lacks the result, so the session is known no better than one joined midway. */
  #unreadHandshake(): void {
    if (this.#exchange.ending !== "unknown" || this.#unanswered.length === 0) return;
    this.conversation.forgetStart();
    this.directory.established(this.conversation, this.arrival);
  }
}
