/** Pairs each step with what came of it. Recorded and live frames take this one path. */
import { toBuffer } from "../../capture/bytes.ts";
import type { Exchange } from "../../capture/exchange.ts";
import { Pairing } from "../../capture/pairing.ts";
import type { Ending, Frame, FrameOf } from "../../capture/frames.ts";
import { RECORDER_STOPPED } from "../../capture/tape.ts";
import { HEADER, MEDIA } from "../../spec/names.ts";
import { header, mediaType, type Header } from "../../wire/headers.ts";
import { objectAt, type JsonObject } from "../../wire/json.ts";
import { idKey, isResponse, messagesIn, type Message } from "../../wire/jsonrpc.ts";
import type { Request, Response } from "../../wire/jsonrpc.ts";
import { LineReader, type Line } from "../../wire/lines.ts";
import { carriesMessage, sseReader, type SseItem } from "../../wire/sse.ts";
import { lacksBody, messagesOf, subjectOf, type Step } from "../../script/step.ts";

export interface Turn {
  step: Step;
  /** The step's messages. */
  sent: Message[];
  channel: number;
  /** As in the transcript. Only the MCP exchanges of a file have one. */
  number?: number;
  /** On HTTP+SSE: the GET whose stream named this endpoint, and carries the response. */
  stream?: Turn;
  /** When the client stopped waiting for a response that had not come. */
  gaveUpAt?: number;
  /** On stdio, when its response was written, if no newline ever followed that. */
  unendedAt?: number;
  /** The client's `notifications/cancelled` for it, which may come after the response. */
  cancelled?: { at: number; reason: string };
  /** Absent on stdio. */
  url?: string;
  at: number;
  /** When the last thing that it waited for arrived. */
  answeredAt?: number;
  endedAt?: number;
  head?: { status: number; headers: Header[] };
  /** When the status and the headers arrived. */
  headAt?: number;
  /** What a stream carried, each with the time at which it was complete. */
  events?: { at: number; item: SseItem }[];
  /** The answer's body, or the lines that the server wrote. */
  text: string;
  /** The responses that it drew, whatever their ids, each with the text that held it. */
  responses: { message: Response; text: string }[];
  ending?: Ending;
  /** How the process ended, when that was not the client's wish. */
  crash?: string;
}

export class TurnReader {
  readonly turns: Turn[] = [];
  /** The time of the latest frame. */
  now = 0;
  readonly #channels = new Map<number, (frame: Frame) => void>();
  /** The requests that a GET stream may answer, by session id or by HTTP+SSE endpoint. */
  readonly #sessions = new Map<string, Pairing<Turn>>();
  /** The HTTP+SSE streams, by the endpoint that each named. */
  readonly #streams = new Map<string, Turn>();

  push(frame: Frame): void {
    this.now = Math.max(this.now, frame.at);
    if (frame.kind === "request") this.#channels.set(frame.channel, this.#exchange(frame));
    else if (!this.#channels.has(frame.channel) && /^(spawn|stdin)$/.test(frame.kind)) {
      this.#channels.set(frame.channel, this.#process(frame.channel));
    }
    this.#channels.get(frame.channel)?.(frame);
  }

  /** Takes in what the channels still hold, for a capture that stops short. */
  end(): void {
    for (const [channel, take] of this.#channels) take({ kind: "eof", at: this.now, channel });
  }

  #open(step: Step, channel: number, url?: string): Turn {
    const sent = messagesOf(step);
    const turn: Turn = { step, sent, channel, url, at: this.now, text: "", responses: [] };
    this.turns.push(turn);
    return turn;
  }

  #answer(turn: Turn | undefined, message: Response, text: string): void {
    turn?.responses.push({ message, text });
    if (turn) turn.answeredAt = this.now;
  }

  #session(key: string): Pairing<Turn> {
    const pairing = this.#sessions.get(key) ?? new Pairing<Turn>();
    this.#sessions.set(key, pairing);
    return pairing;
  }

  #exchange({ method, headers, text, channel, url }: FrameOf<"request">) {
    const step: Step = { verb: method, headers, body: text || undefined, pauseMs: 0, early: false };
    if (lacksBody(method, headers, text)) step.bodyUnknown = true;
    const turn = this.#open(step, channel, url);
    if (method === "POST") turn.stream = this.#streams.get(placeOf(url, url));
    const sessionKey = (lines: Header[]) => header(lines, HEADER.session) ?? placeOf(url, url);
    let session = this.#session(sessionKey(headers));
    session.sent(turn, turn.sent);
    // A GET stream answers other requests only after a resumption, or in the HTTP+SSE transport.
    let shared = method === "GET" && header(headers, HEADER.lastEventId) !== undefined;

    const receive = (data: string) => {
      for (const response of messagesIn(data).filter(isResponse)) {
        if (shared) this.#answer(session.take(response)?.by, response, data);
        else if (method !== "GET" || !feed) this.#answer(turn, response, data);
      }
      if (!isWaiting(turn)) for (const request of requestsIn(turn)) session.remove(request);
    };
    const decoder = new TextDecoder();
    let feed: ((text: string) => void) | undefined;
    let over = false;
    return (frame: Frame): void => {
      if (frame.kind === "response") {
        turn.head = { status: frame.status, headers: frame.headers };
        turn.headAt = turn.answeredAt = this.now;
        if (frame.status >= 300) for (const request of requestsIn(turn)) session.remove(request);
        if (mediaType(frame.headers) !== MEDIA.sse) return;
        // The stream of `initialize` is resumed in the session that it has just been given.
        const issued = header(frame.headers, HEADER.session);
        if (issued && !this.#sessions.has(issued)) this.#session(issued).sent(turn, turn.sent);
        feed = sseReader((item) => {
          (turn.events ??= []).push({ at: this.now, item });
          if (item.kind !== "event") return;
          if (carriesMessage(item)) receive(item.data);
          else if (item.event === "endpoint" && method === "GET") {
            session = this.#session(placeOf(item.data, url));
            this.#streams.set(placeOf(item.data, url), turn);
            shared = true;
          }
        });
      } else if (frame.kind === "data") {
        const piece = decoder.decode(toBuffer(frame), { stream: true });
        turn.text += piece;
        feed?.(piece);
      } else if ((frame.kind === "end" || frame.kind === "eof") && !over) {
        over = true;
        if (!feed) receive(turn.text);
        // Nothing is missing from an answer that was still open when the recorder stopped.
        if (frame.kind === "end" && frame.error !== RECORDER_STOPPED)
          Object.assign(turn, { ending: frame.how, endedAt: this.now });
      }
    };
  }

  #process(channel: number) {
    const own: Turn[] = [];
    const pairing = new Pairing<Turn>(true);
    /** Errors without an id that a request holds only until a response with its id comes. */
    const doubts = new Map<Turn, Turn>();
    const writes: number[] = [];
    let written = 0;
    let read = 0;
    let closed = false;
    const input = new LineReader(({ text }) => {
      const end = read + Buffer.byteLength(text) + 1;
      const ending = end > written ? "" : text.endsWith("\r") ? "\r\n" : "\n";
      const cuts = writes.filter((at) => at > read && at < end).map((at) => at - read);
      const line = { ending, cuts, joined: !writes.includes(read) };
      const body = ending === "\r\n" ? text.slice(0, -1) : text;
      const step = { verb: "POST", headers: [], body, pauseMs: 0, early: false, line };
      const turn = this.#open(step, channel);
      own.push(turn);
      if (body.trim() !== "") pairing.sent(turn, turn.sent);
      read = end;
      while ((writes[0] ?? Infinity) < read) writes.shift();
    });
    const ownerOf = (response: Response): Turn | undefined => {
      const asked = pairing.take(response)?.by;
      const guess = asked ? undefined : pairing.guess(response);
      if (guess?.orElse) doubts.set(guess.orElse, guess.by);
      const notified = asked && doubts.get(asked);
      if (notified && doubts.delete(asked)) {
        notified.responses.push(...asked.responses.splice(0));
        [notified.text, asked.text] = [notified.text + asked.text, ""];
      }
      return asked ?? guess?.orElse ?? guess?.by ?? own.at(-1);
    };
    const output = new LineReader(({ messages, text }: Line) => {
      const responses = messages.filter(isResponse);
      const owners = responses.map(ownerOf);
      const turn = owners[0] ?? own.at(-1);
      if (turn) turn.text += `${text}\n`;
      responses.forEach((response, at) => this.#answer(owners[at], response, text));
    });
    let lastWriteAt = 0;
    let lastOutputAt = 0;
    /** A line without its newline was still sent when its last byte was. */
    const flush = () => {
      const before = own.length;
      input.end();
      for (const turn of own.slice(before)) turn.at = lastWriteAt;
    };
    return (frame: Frame): void => {
      if (frame.kind === "stdin" || frame.kind === "stdout") {
        const bytes = toBuffer(frame) ?? Buffer.alloc(0);
        if (frame.kind === "stdout") {
          lastOutputAt = this.now;
          return output.push(bytes);
        }
        writes.push(written);
        written += bytes.length;
        lastWriteAt = frame.at;
        input.push(bytes);
      } else if (frame.kind === "eof") {
        flush();
        closed = true;
      } else if (frame.kind === "exit") {
        flush();
        const waiting = own.filter(isWaiting);
        output.end();
        for (const turn of waiting) if (!isWaiting(turn)) turn.unendedAt = lastOutputAt;
        const stopped = ["SIGTERM", "SIGINT", "SIGHUP"].includes(frame.signal ?? "");
        const wished = stopped || (closed && (frame.code === 0 || frame.signal === "SIGKILL"));
        const last = own.findLast(isWaiting) ?? (frame.code === 0 ? undefined : own.at(-1));
        if (last && !wished) last.crash = frame.signal ?? `code ${frame.code}`;
        for (const turn of own) turn.endedAt = this.now;
      }
    };
  }
}

/** A URL without its origin, since a recorder or a proxy may stand in for the server's own. */
function placeOf(address: string, base: string): string {
  if (!URL.canParse(address, base)) return address;
  const { pathname, search } = new URL(address, base);
  return pathname + search;
}

/** A turn's answer in the form of an exchange. */
export function answerOf({ url, at, step, head, text }: Turn): Exchange {
  if (url === undefined) return { transport: "stdio", at, writes: [], lines: text.split("\n") };
  const request = { method: step.verb, url, headers: step.headers };
  return { transport: "http", at, request, response: head && { ...head, body: text } };
}

/** Where the stream of an HTTP+SSE session tells the client to post, as it is written. */
export function endpointNamedBy({ step, events = [] }: Turn): string | undefined {
  const event = events.find(({ item }) => item.kind === "event" && item.event === "endpoint");
  return step.verb === "GET" && event?.item.kind === "event" ? event.item.data.trim() : undefined;
}

export function resultIn({ responses }: Turn): JsonObject | undefined {
  return objectAt(responses[0]?.message.value, "result");
}

export function paramsIn({ step }: Turn): JsonObject | undefined {
  return objectAt(subjectOf(step)?.value, "params");
}

export const asks = (turn: Turn) => turn.sent.some(({ kind }) => kind === "request");

/** The turn whose answer carries this one's response. */
export const carrierOf = (turn: Turn) => turn.stream ?? turn;

export function pathOf(url = ""): string {
  return URL.canParse(url) ? new URL(url).pathname : url;
}

const requestsIn = (turn: Turn) => turn.sent.filter((message) => message.kind === "request");

/** The requests of a turn that have no response under their own id. */
export function unanswered(turn: Turn): Request[] {
  const ids = turn.responses.map(({ message }) => idKey(message.id));
  return requestsIn(turn).filter(({ id }) => !ids.includes(idKey(id)));
}

/** What the server declared, in its answer to `initialize` or `server/discover`. */
export function capabilitiesIn(turns: Turn[]): JsonObject | undefined {
  const declared = ({ responses }: Turn) =>
    objectAt(responses[0]?.message.value, "result", "capabilities");
  return turns.map(declared).findLast(Boolean);
}

/** Fewer responses have come than it asked for. */
export function isWaiting(turn: Turn): boolean {
  return turn.responses.length < requestsIn(turn).length;
}
