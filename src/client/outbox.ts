/** Holds our requests to one server until they may leave: a few at once, in order, at its pace. */
import { retryAfterMs, type Header } from "../wire/headers.ts";
import { Pace } from "./pace.ts";

export const MAX_IN_FLIGHT = 8;
const USUAL_PATIENCE_MS = 30_000;
/** After an interruption, the requests that end our sessions wait no longer than this. */
const LAST_WAIT_MS = 3000;

export interface OutboxOptions {
  /** Shared by all who talk to the same host. */
  pace?: Pace;
  /** How long the server may answer nothing but 429 before we stop. */
  patienceMs?: number;
  signal?: AbortSignal;
}

/** A request that has left. */
export interface Flight {
  answered(status: number, headers: Header[]): void;
  /** It no longer counts as in flight. Calling it again does nothing. */
  release: () => void;
}

export class Outbox {
  readonly pace: Pace;
  /** The server asked for more waiting than we give. */
  exhausted = false;
  /** How many requests have left, and how many of them got a 429. */
  sent = 0;
  refused = 0;
  /** Hears that the server has throttled us, and that requests now wait. */
  onThrottled?: () => void;
  /** Hears that it is `exhausted`. */
  onExhausted?: () => void;
  #heldMs = 0;
  #heldSince?: number;
  #inFlight = 0;
  #interruptedAt = Infinity;
  #timer?: NodeJS.Timeout;
  readonly #waiting = new Set<(flight: Flight) => void>();

  constructor(private readonly options: OutboxOptions = {}) {
    this.pace = options.pace ?? new Pace();
  }

  /** For how long in all the pace has kept a request waiting. */
  get heldMs(): number {
    return this.#heldMs + (this.#heldSince === undefined ? 0 : performance.now() - this.#heldSince);
  }

  /** Calls `leave` when it is its turn, which may be at once. Returns a function that withdraws it. */
  add(leave: (flight: Flight) => void): () => void {
    this.#waiting.add(leave);
    this.reconsider();
    return () => void (this.#waiting.delete(leave) && this.reconsider());
  }

  /** Waits for a turn, where there is no HTTP request to keep track of. */
  turn(): Promise<void> {
    const { signal } = this.options;
    if (signal?.aborted || this.pace.gapMs === 0) return Promise.resolve();
    return new Promise((resolve) => {
      const stop = () => resolve(withdraw());
      signal?.addEventListener("abort", stop);
      const withdraw = this.add((flight) => {
        signal?.removeEventListener("abort", stop);
        flight.release();
        resolve();
      });
    });
  }

  /** Takes note of a 429 to a request that left at `sentAt`. */
  throttled(headers: Header[], sentAt = performance.now()): void {
    this.refused++;
    if (this.exhausted) return;
    const { patienceMs = USUAL_PATIENCE_MS } = this.options;
    const askedMs = retryAfterMs(headers, Date.now()) ?? 0;
    this.exhausted = !this.pace.refused(sentAt, performance.now(), askedMs, patienceMs);
    if (this.exhausted) this.onExhausted?.();
    else this.onThrottled?.();
  }

  /** Lets every request leave whose turn has come. */
  reconsider(): void {
    clearTimeout(this.#timer);
    const now = performance.now();
    if (this.options.signal?.aborted) this.#interruptedAt = Math.min(this.#interruptedAt, now);
    this.#heldMs = this.heldMs;
    this.#heldSince = undefined;
    for (const leave of this.#waiting) {
      // One request is enough to learn whether a server that has throttled us serves again.
      if (this.#inFlight >= (this.pace.closed ? 1 : MAX_IN_FLIGHT)) return;
      const waitMs = Math.min(this.pace.waitMs(now), this.#interruptedAt + LAST_WAIT_MS - now);
      if (waitMs > 0) {
        this.#heldSince = now;
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.reconsider(), Math.ceil(waitMs));
        return;
      }
      this.#waiting.delete(leave);
      leave(this.#flight(now));
    }
  }

  #flight(sentAt: number): Flight {
    this.pace.sent(sentAt);
    this.sent++;
    this.#inFlight++;
    let released = false;
    return {
      answered: (status, headers) =>
        status === 429 ? this.throttled(headers, sentAt) : this.pace.served(sentAt),
      release: () => {
        if (released) return;
        released = true;
        this.#inFlight--;
        this.reconsider();
      },
    };
  }
}
