import type { Era } from "../../spec/revisions.ts";
import { at } from "../../wire/json.ts";
import { isResponse, messagesIn, type Message, type Response } from "../../wire/jsonrpc.ts";
import { LineReader, type Line } from "../../wire/lines.ts";
import { toBuffer } from "../bytes.ts";
import type { StdioExchange } from "../exchange.ts";
import type { Frame, FrameOf } from "../frames.ts";
import type { Follower } from "./follower.ts";
import {
  claimedVersion,
  Conversation,
  isForeign,
  isInitialize,
  revisionIn,
  type SentIn,
} from "./conversation.ts";
import type { Directory } from "./directory.ts";
import type { ServerState } from "./peer.ts";
import { Pairing, type Asked } from "../pairing.ts";

const MAX_LINES_IN_STEP = 100;
const MAX_CAUSES = 8;
/** How long after its response a request may still be the cause of a line. */
const AFTERMATH_MS = 250;

/** Follows one server process. */
export class Process implements Follower {
  readonly #peer: ServerState;
  readonly #sawStart: boolean;
  /** Both eras share one channel, and so one space of ids. */
  readonly #asked = new Pairing<SentIn>();
  readonly #conversations: Partial<Record<Era, Conversation>> = {};
  readonly #stdin = new LineReader((line) => this.#clientLine(line));
  readonly #stdout = new LineReader((line) => this.#serverLine(line));
  #current: Conversation | undefined;
  #step: StdioExchange | undefined;
  /** What the server wrote before the client's first line, which shows the era. */
  #early: Line[] = [];
  readonly #latest: { exchange: StdioExchange; answeredAt: number }[] = [];
  /** The client's lines from the one last answered on. Any of them may be what ends the process. */
  #sinceResponse: StdioExchange[] = [];
  #at = 0;
  #wroteAt = 0;
  #channel = 0;
  #afterEof = false;

  /** `command` is undefined when the capture starts after the process did. */
  constructor(
    private readonly directory: Directory,
    command: string[] | undefined,
  ) {
    this.#peer = directory.peer(JSON.stringify(command ?? []));
    this.#sawStart = command !== undefined;
  }

  push(frame: Frame): void {
    this.#at = frame.at;
    this.#channel = frame.channel;
    if (frame.kind === "stdin" || frame.kind === "stdout") {
      if (frame.kind === "stdout") this.#wroteAt = frame.at;
      const bytes = toBuffer(frame);
      if (bytes) (frame.kind === "stdin" ? this.#stdin : this.#stdout).push(bytes);
    } else if (frame.kind === "eof") {
      this.#afterEof = true;
      this.#stdin.end();
    } else if (frame.kind === "exit") this.#exit(frame);
  }

  /** A line without its end may only have been cut off with the capture, so it is left unread. */
  abandon(): void {
    this.#tellEarly();
    for (const conversation of Object.values(this.#conversations)) conversation.settle();
  }

  #in(era: Era): Conversation {
    const start = { transport: "stdio", era, sawStart: this.#sawStart } as const;
    return (this.#conversations[era] ??= new Conversation(this.#peer, start, this.#asked));
  }

  #conversationFor(message: Message | undefined): Conversation {
    const { legacy, modern } = this.#conversations;
    if (message?.kind !== "request") return this.#current ?? this.#in("legacy");
    const claimed = claimedVersion(message);
    const negotiated = legacy?.session.negotiatedAt !== undefined;
    if (negotiated ? revisionIn("modern", claimed) : claimed !== undefined)
      return this.#in("modern");
    // With no handshake, a request to a server that has shown itself modern has lost its `_meta`.
    const lost = modern && this.#peer.modern && !legacy && !isInitialize(message);
    return lost ? modern : this.#in("legacy");
  }

  #clientLine(line: Line): void {
    const conversation = this.#conversationFor(line.messages[0]);
    if (conversation !== this.#current) this.#current?.settle();
    this.#current = conversation;
    const { session } = conversation;
    const { text, batch, messages } = line;
    const [now, channel] = [this.#at, this.#channel];
    const exchange: StdioExchange = {
      at: now,
      number: this.directory.nextNumber(),
      transport: "stdio",
      writes: [`${text}\n`],
      lines: [],
    };
    this.#step = exchange;
    if (this.#sinceResponse.push(exchange) > MAX_CAUSES) this.#sinceResponse.shift();
    const asks = messages.some(({ kind }) => kind === "request");
    if (asks && this.#latest.push({ exchange, answeredAt: Infinity }) > MAX_CAUSES)
      this.#latest.shift();
    const foreign = session.era === "modern" && isForeign(messages[0]);
    for (const message of messages) conversation.noteClient(message, exchange);
    conversation.fromClient(
      {
        type: "line",
        at: now,
        channel,
        session,
        revision: undefined,
        exchange,
        from: "client",
        line,
      },
      foreign,
    );
    for (const message of messages) {
      const asked = isResponse(message) ? conversation.serverAsked.take(message) : undefined;
      conversation.fromClient(
        {
          type: "message",
          at: now,
          channel,
          session,
          revision: undefined,
          exchange,
          from: "client",
          message,
          text,
          batch,
          answers: asked?.request,
          askedIn: asked?.by.exchange,
        },
        foreign,
      );
    }
    if (this.#early.length > 0) this.#tellEarly();
  }

  #tellEarly(): { conversation: Conversation; exchange: StdioExchange } {
    const conversation = (this.#current ??= this.#in("legacy"));
    const exchange = (this.#step ??= { at: this.#at, transport: "stdio", writes: [], lines: [] });
    for (const line of this.#early.splice(0)) this.#serverLine(line);
    return { conversation, exchange };
  }

  #serverLine(line: Line): void {
    if (!this.#current || !this.#step) {
      if (this.#early.push(line) >= MAX_LINES_IN_STEP) this.#tellEarly();
      return;
    }
    const { text, batch, messages } = line;
    const paired = messages.map((message) =>
      isResponse(message) ? this.#asked.take(message) : undefined,
    );
    const [first] = paired;
    if (first)
      this.#sinceResponse = this.#sinceResponse.filter(({ at }) => at >= first.by.exchange.at);
    const conversation = first?.by.conversation ?? this.#current;
    const { session } = conversation;
    const exchange = first?.by.exchange.transport === "stdio" ? first.by.exchange : this.#step;
    if (first || exchange.lines.length < MAX_LINES_IN_STEP) exchange.lines.push(text);
    else exchange.omitted = (exchange.omitted ?? 0) + text.length + 1;

    const [now, channel] = [this.#at, this.#channel];
    const causes = this.#causesOf(first);
    const foreign =
      first !== undefined &&
      session.era === "modern" &&
      isUndatable(first, messages[0] as Response);
    messages.forEach((message, index) =>
      conversation.noteServer(message, exchange, paired[index]?.request, now),
    );
    conversation.fromServer(
      {
        type: "line",
        at: now,
        channel,
        session,
        revision: undefined,
        exchange,
        from: "server",
        causes,
        line,
      },
      foreign,
    );
    messages.forEach((message, index) => {
      const asked = paired[index];
      conversation.fromServer(
        {
          type: "message",
          at: now,
          channel,
          session,
          revision: undefined,
          exchange,
          from: "server",
          causes,
          message,
          text,
          batch,
          answers: asked?.request,
          askedIn: asked?.by.exchange,
        },
        foreign,
      );
    });
    if (first) conversation.settle();
  }

  #causesOf(answered: Asked<SentIn> | undefined): StdioExchange[] | undefined {
    const step = this.#latest.find(({ exchange }) => exchange === answered?.by.exchange);
    if (step) step.answeredAt = this.#at;
    if (answered) return undefined;
    return this.#latest
      .filter(({ answeredAt }) => this.#at - answeredAt < AFTERMATH_MS)
      .map(({ exchange }) => exchange);
  }

  #exit({ code, signal, channel }: FrameOf<"exit">): void {
    const unended = messagesIn(this.#stdout.unfinished).length > 0;
    // A process that was killed may have been halfway through a line.
    if (signal === null) this.#stdout.end();
    const { conversation, exchange } = this.#tellEarly();
    exchange.exit = signal ?? `code ${code}`;
    // A legacy server may meet a modern probe with silence.
    const owed = this.#asked
      .waiting()
      .filter((asked) => asked.by.conversation.session.era === "legacy" || this.#peer.modern);
    conversation.fromServer({
      type: "exit",
      at: this.#at,
      channel,
      session: conversation.session,
      revision: undefined,
      exchange,
      causes: [...owed.slice(0, MAX_CAUSES).map(({ by }) => by.exchange), ...this.#sinceResponse],
      code,
      signal,
      afterEof: this.#afterEof,
      unendedMs: unended ? this.#at - this.#wroteAt : 0,
      unanswered: owed.map(({ request }) => request),
    });
    this.abandon();
  }
}

/** A dual-era server may answer a request that names no version in its legacy manner. */
function isUndatable({ request }: Asked<SentIn>, response: Response): boolean {
  if (claimedVersion(request) !== undefined) return isForeign(request);
  return response.kind === "result" && at(response.result, "resultType") === undefined;
}
