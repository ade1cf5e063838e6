/** Pairs each step with what came of it. Recorded and live frames take this one path. */
import { toBuffer } from "../../capture/bytes.ts";
import type { Ending, Frame, FrameOf } from "../../capture/frames.ts";
import { HEADER, MEDIA } from "../../spec/names.ts";
import { header, mediaType, type Header } from "../../wire/headers.ts";
import { objectAt, type JsonObject } from "../../wire/json.ts";
import { idKey, isResponse, messagesIn, type Message } from "../../wire/jsonrpc.ts";
import type { Request, Response } from "../../wire/jsonrpc.ts";
import { LineReader, type Line } from "../../wire/lines.ts";
import { carriesMessage, sseReader } from "../../wire/sse.ts";
import { messagesOf, type Step } from "../../script/step.ts";

export interface Turn {
  step: Step;
  /** The step's messages. */
  sent: Message[];
  channel: number;
  /** Absent on stdio. */
  url?: string;
  at: number;
  /** When the last thing that it waited for arrived. */
  answeredAt?: number;
  endedAt?: number;
  head?: { status: number; headers: Header[] };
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

  constructor(private readonly onServerRequest: (request: Request) => void = () => {}) {}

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

  #receive(messages: Message[], text: string, owner: (r: Response) => Turn | undefined): void {
    for (const message of messages) {
      if (message.kind === "request") this.onServerRequest(message);
      if (!isResponse(message)) continue;
      const turn = owner(message);
      if (!turn) continue;
      turn.responses.push({ message, text });
      turn.answeredAt = this.now;
    }
  }

  #exchange({ method, headers, text, channel, url }: FrameOf<"request">) {
    const step = { verb: method, headers, body: text || undefined, pauseMs: 0, early: false };
    const turn = this.#open(step, channel, url);

    const owner = (response: Response) =>
      method !== "GET"
        ? turn
        : carriesAnswers(turn)
          ? this.turns.findLast((other) => awaits(other, response))
          : undefined;
    const decoder = new TextDecoder();
    let feed: ((text: string) => void) | undefined;
    let over = false;
    return (frame: Frame): void => {
      if (frame.kind === "response") {
        turn.head = { status: frame.status, headers: frame.headers };
        turn.answeredAt = this.now;
        if (mediaType(frame.headers) !== MEDIA.sse) return;
        feed = sseReader((item) => {
          if (item.kind !== "event" || !carriesMessage(item)) return;
          this.#receive(messagesIn(item.data), item.data, owner);
        });
      } else if (frame.kind === "data") {
        const piece = decoder.decode(toBuffer(frame), { stream: true });
        turn.text += piece;
        feed?.(piece);
      } else if ((frame.kind === "end" || frame.kind === "eof") && !over) {
        over = true;
        if (!feed) this.#receive(messagesIn(turn.text), turn.text, () => turn);
        if (frame.kind === "end") Object.assign(turn, { ending: frame.how, endedAt: this.now });
      }
    };
  }

  #process(channel: number) {
    const own: Turn[] = [];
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
      own.push(
        this.#open({ verb: "POST", headers: [], body, pauseMs: 0, early: false, line }, channel),
      );
      read = end;
      while ((writes[0] ?? Infinity) < read) writes.shift();
    });
    const output = new LineReader((line: Line) => {
      const response = line.messages.find(isResponse);
      const turn = (response && ownerOnStdio(own, response)) ?? own.at(-1);
      if (turn) turn.text += `${line.text}\n`;
      this.#receive(line.messages, line.text, (each) => ownerOnStdio(own, each));
    });
    let lastWriteAt = 0;
    /** A line without its newline was still sent when its last byte was. */
    const flush = () => {
      const before = own.length;
      input.end();
      for (const turn of own.slice(before)) turn.at = lastWriteAt;
    };
    return (frame: Frame): void => {
      if (frame.kind === "stdin" || frame.kind === "stdout") {
        const bytes = toBuffer(frame) ?? Buffer.alloc(0);
        if (frame.kind === "stdout") return output.push(bytes);
        writes.push(written);
        written += bytes.length;
        lastWriteAt = frame.at;
        input.push(bytes);
      } else if (frame.kind === "eof") {
        flush();
        closed = true;
      } else if (frame.kind === "exit") {
        flush();
        output.end();
        const stopped = ["SIGTERM", "SIGINT", "SIGHUP"].includes(frame.signal ?? "");
        const wished = stopped || (closed && (frame.code === 0 || frame.signal === "SIGKILL"));
        const last = own.findLast(isWaiting) ?? (frame.code === 0 ? undefined : own.at(-1));
        if (last && !wished) last.crash = frame.signal ?? `code ${frame.code}`;
        for (const turn of own) turn.endedAt = this.now;
      }
    };
  }
}

/** A GET stream answers other requests only after a resumption, or in the HTTP+SSE transport. */
function carriesAnswers(turn: Turn): boolean {
  return header(turn.step.headers, HEADER.lastEventId) !== undefined || namesEndpoint(turn);
}

export function namesEndpoint({ step, text }: Turn): boolean {
  return step.verb === "GET" && /^event: ?endpoint/m.test(text.slice(0, 4096));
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

function awaits(turn: Turn, { id }: Response): boolean {
  return unanswered(turn).some((request) => idKey(request.id) === idKey(id));
}

/** How far back a response with an unknown id looks for its request. */
const LOOK_BACK = 200;

function ownerOnStdio(turns: Turn[], response: Response): Turn | undefined {
  const recent = turns.slice(-LOOK_BACK);
  const bare = (id: unknown) => JSON.stringify(id)?.replaceAll('"', "");
  const unreadable = (turn: Turn) =>
    turn.sent.length === 0 && turn.responses.length === 0 && Boolean(turn.step.body?.trim());
  return (
    recent.findLast((turn) => awaits(turn, response)) ??
    recent.find((turn) => unanswered(turn).some(({ id }) => bare(id) === bare(response.id))) ??
    (response.id == null ? recent.find(unreadable) : undefined) ??
    recent.find(isWaiting) ??
    recent.at(-1)
  );
}
