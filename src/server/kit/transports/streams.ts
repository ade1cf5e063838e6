/** The SSE streams of a legacy session. A stream outlives its connection, so that it can resume. */
import { has } from "../../../spec/revisions.ts";
import { formatSse } from "../../../wire/sse.ts";
import type { HttpAnswer, IncomingRequest } from "../layer.ts";
import type { ServerSession } from "../session.ts";
import { openStream, type OpenStream } from "./answers.ts";

const KEPT_EVENTS = 200;
const KEPT_STREAMS = 200;

export class Stream {
  #events: { number: number; text: string }[] = [];
  #count = 0;
  #connection: OpenStream | undefined;
  #ended = false;

  /** Without a name, its events have no ids. */
  constructor(private readonly name?: string) {}

  get connected(): boolean {
    return this.#connection !== undefined;
  }

  get ended(): boolean {
    return this.#ended;
  }

  /** Carries on over this request, starting with the events after the given one. */
  connect(request: IncomingRequest, after = 0): HttpAnswer {
    this.#connection?.end();
    const connection = (this.#connection = openStream(request));
    request.signal.addEventListener("abort", () => {
      if (this.#connection === connection) this.#connection = undefined;
    });
    for (const { number, text } of this.#events) if (number > after) connection.write(text);
    if (this.#ended) connection.end();
    return connection.answer;
  }

  send(data: string): void {
    if (this.#ended) return;
    const number = ++this.#count;
    const text = formatSse({ data, id: this.name && `${this.name}-${number}` });
    if (this.name && this.#events.push({ number, text }) > KEPT_EVENTS) this.#events.shift();
    this.#connection?.write(text);
  }

  end(): void {
    this.#ended = true;
    this.#connection?.end();
  }
}

export class SessionStreams {
  readonly #streams = new Map<string, Stream>();
  /** The streams that GET opened, newest first. */
  #standalone: Stream[] = [];
  #count = 0;

  constructor(readonly session: ServerSession) {
    session.ended.addEventListener("abort", () => this.#streams.forEach((stream) => stream.end()));
  }

  open(request: IncomingRequest): { stream: Stream; answer: HttpAnswer } {
    const { resumable, sessions, getStream } = request.server.definition.http;
    const name = `s${++this.#count}`;
    const numbered = resumable && sessions && getStream;
    const stream = new Stream(numbered ? name : undefined);
    this.#streams.set(name, stream);
    for (const [old, { connected }] of this.#streams) {
      if (this.#streams.size <= KEPT_STREAMS) break;
      if (!connected) this.#streams.delete(old);
    }
    const answer = stream.connect(request);
    const { revision } = this.session;
    // Clients of earlier revisions take an event without data for a broken message.
    if (numbered && revision && has(revision, "primingEvents")) stream.send("");
    return { stream, answer };
  }

  /** Answers a GET: resumes the stream that `lastEventId` belongs to, or opens a new one. */
  get(request: IncomingRequest, lastEventId = ""): HttpAnswer {
    const [, name = "", number] = /^(s\d+)-(\d+)$/.exec(lastEventId) ?? [];
    const resumed = request.server.definition.http.resumable && this.#streams.get(name);
    if (resumed) return resumed.connect(request, Number(number));
    const { stream, answer } = this.open(request);
    this.#standalone = [stream, ...this.#standalone.filter(({ connected }) => connected)];
    return answer;
  }

  /** Sends a message that belongs to no request, on one stream only. */
  push(text: string): void {
    (this.#standalone.find(({ connected }) => connected) ?? this.#standalone[0])?.send(text);
  }
}
