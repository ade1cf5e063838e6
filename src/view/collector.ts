/** Sorts the transcript's events by the exchange that they belong to. */
import { toBuffer } from "../capture/bytes.ts";
import type { EventOf, SessionState, TranscriptEvent } from "../capture/events.ts";
import type { Exchange } from "../capture/exchange.ts";
import type { CaptureHeader, Frame } from "../capture/frames.ts";
import type { Redactor } from "../capture/redact.ts";
import { Transcript } from "../capture/transcript.ts";
import { MIB } from "../files.ts";
import type { Result } from "../results/result.ts";
import { at } from "../wire/json.ts";
import { idKey, isResponse } from "../wire/jsonrpc.ts";
import type { PinnedResult, TimelineEntry, MessageLine } from "./model.ts";
import { STDERR, Trace, type HttpFrames } from "./trace.ts";

/** How far back a cancellation looks for its request. */
const LOOK_BACK = 1000;

/** The page is one string, and a browser has to hold it. */
export const MAX_VIEWED_BYTES = 200 * MIB;
const FRAME_OVERHEAD = 250;

/** About how much of a page a frame takes. */
export const sizeOf = (frame: Frame) =>
  FRAME_OVERHEAD +
  ("text" in frame
    ? (frame.text?.length ?? 0)
    : "base64" in frame
      ? (frame.base64?.length ?? 0)
      : 0);

/** Names an exchange alike in the transcript that is judged and in the redacted one that is shown. */
const nameOf = ({ exchange, channel }: TranscriptEvent) => exchange.number ?? `channel ${channel}`;

export class Collector {
  messages = 0;
  readonly #transcript: Transcript;
  readonly #byName = new Map<number | string, Trace>();
  readonly #breaches = new Map<number | string, PinnedResult[]>();
  readonly #breachesOf = new Map<Trace, PinnedResult[]>();
  readonly traces: Trace[] = [];
  /** The first exchange of each session, with the command that started its process. */
  readonly sessions = new Map<
    SessionState,
    { first: Exchange; command?: string[]; revision?: string }
  >();
  readonly #byExchange = new Map<Exchange, Trace>();
  readonly #requestIds = new WeakMap<Trace, string>();
  readonly #http = new Map<number, { frames: HttpFrames; trace?: Trace }>();
  readonly #processes = new Map<
    number,
    { command?: string[]; early: MessageLine[]; traces: Trace[] }
  >();

  constructor(
    header: CaptureHeader,
    private readonly onChange: (trace: Trace) => void = () => {},
  ) {
    this.#transcript = new Transcript(header, this.#onEvent);
  }

  push(frame: Frame): void {
    this.#keepBytes(frame);
    this.#transcript.push(frame);
  }

  end(): void {
    this.#transcript.end();
    for (const trace of this.traces)
      if (trace.waiting || trace.exchange.transport === "http") this.onChange(trace);
  }

  addBreach(
    { check, verdict, message }: Result,
    event: TranscriptEvent,
    redactor?: Redactor,
  ): void {
    const breaches = this.#breachesNamed(nameOf(event));
    if (breaches.some((breach) => breach.check === check)) return;
    breaches.push({ check, verdict, message: redactor?.text(message) ?? message });
    const trace = this.#byName.get(nameOf(event));
    if (trace) this.onChange(trace);
  }

  /** `checks` limits the breaches that it names. */
  entryOf(trace: Trace, live: boolean, checks?: ReadonlySet<string>): TimelineEntry {
    const breaches = this.#breachesOf.get(trace) ?? [];
    return trace.toEntry(
      live,
      breaches.filter(({ check }) => checks?.has(check) ?? true),
    );
  }

  #breachesNamed(name: number | string): PinnedResult[] {
    const breaches = this.#breaches.get(name) ?? [];
    this.#breaches.set(name, breaches);
    return breaches;
  }

  #keepBytes(frame: Frame): void {
    const { channel } = frame;
    const http = this.#http.get(channel);
    if (frame.kind === "request") this.#http.set(channel, { frames: { request: frame, body: [] } });
    else if (frame.kind === "spawn") this.#process(channel).command = frame.command;
    else if (frame.kind === "stderr") {
      const text = toBuffer(frame)?.toString().trimEnd() ?? "";
      const { early, traces } = this.#process(channel);
      const latest = traces.at(-1);
      (latest?.lines ?? early).push({ from: "server", at: frame.at, label: STDERR, text });
      if (latest) this.onChange(latest);
    } else if (http) {
      const bytes = frame.kind === "data" && toBuffer(frame);
      if (bytes) http.frames.body.push(bytes);
      else if (frame.kind === "response") http.frames.response = frame;
      else if (frame.kind === "end") http.frames.end = frame;
      if (http.trace) this.onChange(http.trace);
    }
  }

  readonly #onEvent = (event: TranscriptEvent): void => {
    const trace = this.#traceOf(event);
    if (event.type === "message") this.#message(trace, event);
    else if (event.type === "line" && event.line.messages.length === 0) {
      const { from, at, line } = event;
      trace.lines.push({ from, at, label: `not a message (${line.kind})`, text: line.text });
    } else if (event.type === "exit") {
      const exit = event.signal ?? `code ${event.code}`;
      trace.lines.push({ from: "server", at: event.at, label: "the process ended", text: exit });
      for (const other of this.#process(event.channel).traces.filter(({ waiting }) => waiting)) {
        other.exit = exit;
        this.onChange(other);
      }
    }
    this.onChange(trace);
  };

  #message(trace: Trace, event: EventOf<"message">): void {
    const { from, message, askedIn } = event;
    this.messages++;
    trace.addMessage(event);
    if (from === "server") {
      const asked = askedIn && this.#byExchange.get(askedIn);
      if (!asked || !isResponse(message)) return;
      if (asked !== trace) asked.addMessage(event);
      asked.addAnswer(message, event.at);
      this.onChange(asked);
    } else if (message.kind === "request") this.#requestIds.set(trace, idKey(message.id));
    else if (message.kind === "notification" && message.method === "notifications/cancelled") {
      const id = idKey(at(message.params, "requestId"));
      const cancelled = this.traces
        .slice(-LOOK_BACK)
        .findLast((other) => other.session === trace.session && this.#requestIds.get(other) === id);
      if (!cancelled) return;
      cancelled.cancelled = true;
      this.onChange(cancelled);
    }
  }

  #traceOf(event: TranscriptEvent): Trace {
    const { exchange, session, channel } = event;
    const known = this.#byExchange.get(exchange);
    if (known) return known;
    const http = exchange.transport === "http" ? this.#http.get(channel) : undefined;
    const login = event.type === "login" ? event : undefined;
    const trace = new Trace(this.traces.length, exchange, session, http?.frames, login);
    this.#byName.set(nameOf(event), trace);
    this.#breachesOf.set(trace, this.#breachesNamed(nameOf(event)));
    this.traces.push(trace);
    this.#byExchange.set(exchange, trace);
    if (http) http.trace = trace;
    const process = exchange.transport === "stdio" ? this.#process(channel) : undefined;
    process?.traces.push(trace);
    for (const line of process?.early.splice(0) ?? []) trace.lines.push(line);
    if (!this.sessions.has(session))
      this.sessions.set(session, {
        first: exchange,
        command: process?.command,
        revision: event.revision,
      });
    return trace;
  }

  #process(channel: number) {
    const process = this.#processes.get(channel) ?? { early: [], traces: [] };
    this.#processes.set(channel, process);
    return process;
  }
}
