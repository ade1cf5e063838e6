/** Opens sessions with one server, and remembers what it has learnt about reaching it. */
import type { Problem } from "../results/run.ts";
import type { Revision, Transport } from "../spec/revisions.ts";
import type { Answer } from "./answer.ts";
import type { HttpCall } from "./http-call.ts";
import { nextStepFor, type Failure } from "./failure.ts";
import { HttpLink } from "./http.ts";
import { DEFAULT_START_TIMEOUT_MS, DEFAULT_TIMEOUT_MS, type LinkOptions } from "./link.ts";
import { Outbox } from "./outbox.ts";
import { THROTTLED } from "./problem.ts";
import { Session, type SessionOptions, type SessionEnvironment } from "./session.ts";
import { StdioLink } from "./stdio.ts";
import { isHttp, type Target } from "./target.ts";
import { PipedWire } from "./wires/piped.ts";
import { HttpWire } from "./wires/http-wire.ts";
import { TwoEndpointWire } from "./wires/two-endpoints.ts";
import type { Wire } from "./wires/wire.ts";

export interface DialOptions extends SessionOptions {
  /** How header names are written, where not as usual. */
  spell?: (name: string) => string;
  /** The wait for the greeting. */
  greetMs?: number;
}

export interface DialerOptions extends LinkOptions, Pick<SessionEnvironment, "resends"> {
  /** Hears of each HTTP request, and of each step of a session, as it is sent. */
  onSent?: (sent: HttpCall | Answer) => void;
}

export class Dialer {
  /** Becomes `sse` once a URL has turned out to speak only that. */
  transport: Transport;
  /** Over HTTP. */
  readonly link?: HttpLink;
  readonly outbox: Outbox;
  /** How many sessions the server was too busy to end. */
  leftOpen = 0;
  readonly timeoutMs: number;
  readonly startTimeoutMs: number;
  /** Hears every message from the server, in the sessions that are opened from now on. */
  onMessage: SessionEnvironment["onMessage"];
  /** How many requests were sent again after a reset or a cut. */
  resent = 0;
  readonly #sessions = new Set<Session>();
  #limit?: Failure;

  constructor(
    readonly target: Target,
    readonly options: DialerOptions = {},
  ) {
    this.transport = isHttp(target) ? "http" : "stdio";
    const outbox = (this.outbox = options.outbox ?? new Outbox({ signal: options.signal }));
    if (isHttp(target)) this.link = new HttpLink(target, { ...options, outbox });
    this.timeoutMs = options.timeoutMs ?? DEFAULT_TIMEOUT_MS;
    this.startTimeoutMs = options.startTimeoutMs ?? DEFAULT_START_TIMEOUT_MS;
  }

  /** A greeted session. It may not be `ready`, and then its `greeting` says why. */
  async open(revision: Revision, options: DialOptions = {}): Promise<Session> {
    for (let left = this.options.resends ?? 0; ; left--) {
      const session = await this.#greeted(revision, options);
      const { wire } = session;
      // An HTTP+SSE session ends with its stream, so no request of it can be sent again.
      const cut = wire instanceof TwoEndpointWire && wire.stream.failure?.kind === "reset";
      if (!cut || left === 0) return session;
      this.resent++;
      await session.close();
    }
  }

  async #greeted(revision: Revision, options: DialOptions): Promise<Session> {
    const session = await this.dial(revision, options);
    if (session.wire instanceof TwoEndpointWire && session.wire.dead) return session;
    const usual = this.transport === "stdio" ? this.startTimeoutMs : this.timeoutMs;
    const { failure } = await session.greet(options.greetMs ?? usual);
    if (this.transport === "stdio" && failure?.kind === "timeout") failure.kind = "start-timeout";
    return session;
  }

  /** A session in which nothing has been said yet. On stdio it is a process of its own. */
  async dial(revision: Revision, options: DialOptions = {}): Promise<Session> {
    await this.link?.credentials.ready();
    const wire = this.#wire();
    const { timeoutMs, outbox } = this;
    const spell = options.spell ?? ((name: string) => name);
    const onLimit = (failure: Failure) => (this.#limit ??= failure);
    const { signal } = this.options;
    const around = {
      timeoutMs,
      outbox,
      spell,
      onLimit,
      onLeftOpen: () => this.leftOpen++,
      resends: this.options.resends,
      onSent: this.options.onSent,
      onResent: () => this.resent++,
      onMessage: this.onMessage,
      signal,
      credentials: this.link?.credentials,
    };
    const session = new Session(wire, revision, around, options);
    this.#sessions.add(session);
    session.onChange(() => session.over && this.#sessions.delete(session));
    if (wire instanceof TwoEndpointWire && !(await wire.opened(options.greetMs ?? timeoutMs))) {
      await wire.close();
    }
    return session;
  }

  /** What we left unread because it was past a limit of ours. */
  limitReached(): Problem | undefined {
    if (this.outbox.exhausted) return THROTTLED;
    const failure = this.#limit;
    return (
      failure && { cause: `We stopped reading: ${failure.detail}.`, next: nextStepFor(failure) }
    );
  }

  /** Ends every session, connection and process. */
  async close(): Promise<void> {
    await Promise.all([...this.#sessions].map((session) => session.close()));
    this.link?.close();
  }

  #wire(): Wire {
    const { link, target } = this;
    if (!isHttp(target)) return new PipedWire(new StdioLink(target, this.options));
    if (!link) throw new Error("An HTTP target has a link");
    return this.transport === "sse" ? new TwoEndpointWire(link) : new HttpWire(link);
  }
}
