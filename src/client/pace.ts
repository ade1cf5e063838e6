/** How fast requests may go to one host: as the user said, or as its 429s have shown. */

export interface Rate {
  requests: number;
  seconds: number;
}

const FIRST_WAIT_MS = 500;
const LONGEST_GUESS_MS = 16_000;
/** Requests arrive less evenly than they leave, so each period is taken to be this much longer. */
const MARGIN_MS = 50;
/** The least number of answers in a row, with no 429, after which we try a quicker pace. */
const CALM = 10;

const gapOf = ({ requests, seconds }: Rate) => (seconds * 1000 + MARGIN_MS) / requests;

/** The time from a 429 until the host serves a request again. */
interface Closure {
  since: number;
  until: number;
  waits: number;
}

/** It holds no timer and reads no clock: each method is told the time. */
export class Pace {
  /** How often the host has stopped serving us. */
  closures = 0;
  /** The longest gap that its 429s have called for. */
  slowestLearntGapMs = 0;
  readonly #givenGapMs: number;
  #learntGapMs = 0;
  #lastSent = -Infinity;
  #closure?: Closure;
  /** The time since the first request, or since the last closure ended. */
  #period?: { since: number; served: number };
  #calm = { needed: CALM, seen: 0 };

  constructor(rate?: Rate) {
    this.#givenGapMs = rate ? gapOf(rate) : 0;
  }

  /** The time between two requests. */
  get gapMs(): number {
    return Math.max(this.#givenGapMs, this.#learntGapMs);
  }

  /** The same, or what it will be if the host serves us again when it should. */
  get expectedGapMs(): number {
    if (!this.#closure) return this.gapMs;
    return Math.max(this.#givenGapMs, this.#gapIfOpenAt(this.#closure.until));
  }

  /** The host has answered 429, and has served nothing that was sent since. */
  get closed(): boolean {
    return this.#closure !== undefined;
  }

  /** How long the next request has to wait. */
  waitMs(now: number): number {
    return Math.max(0, this.#lastSent + this.gapMs - now, (this.#closure?.until ?? 0) - now);
  }

  sent(now: number): void {
    this.#lastSent = now;
    this.#period ??= { since: now, served: 0 };
  }

  /** A request got an answer other than 429. */
  served(sentAt: number): void {
    const [closure, period] = [this.#closure, this.#period];
    if (!period) return;
    if (closure && sentAt >= closure.until) {
      this.#learntGapMs = this.#gapIfOpenAt(sentAt);
      this.slowestLearntGapMs = Math.max(this.slowestLearntGapMs, this.#learntGapMs);
      this.#calm = { needed: Math.max(CALM, 2 * period.served), seen: 0 };
      this.#period = { since: sentAt, served: 1 };
      this.#closure = undefined;
      return;
    }
    period.served++;
    if (closure || ++this.#calm.seen < this.#calm.needed) return;
    this.#calm.seen = 0;
    // One 429 may have been chance. After a second we stay near the limit.
    this.#learntGapMs *= this.closures > 1 ? 0.9 : 0.25;
  }

  /**
   * A request got a 429, which asked for a wait of `askedMs`. Returns false, and holds nobody up,
   * if the host would then have served nothing for more than `patienceMs`.
   */
  refused(sentAt: number, now: number, askedMs: number, patienceMs: number): boolean {
    const { since, until, waits } = this.#closure ?? { since: now, until: -Infinity, waits: 0 };
    // Requests that were already under way share the wait that the first of them caused.
    const anew = sentAt >= until;
    const guess = anew ? Math.min(FIRST_WAIT_MS * 2 ** waits, LONGEST_GUESS_MS) : 0;
    const next = Math.max(until, now + Math.max(askedMs, guess));
    const neverServed = !this.#period?.served;
    if (next - since > patienceMs || (anew && waits >= 4 && neverServed)) {
      this.#closure = undefined;
      return false;
    }
    if (!this.#closure) this.closures++;
    this.#closure = { since, until: next, waits: waits + Number(anew) };
    return true;
  }

  /** By then a whole period of the host's limit has passed, and we know how much it allowed. */
  #gapIfOpenAt(time: number): number {
    const { since, served } = this.#period ?? { since: time, served: 0 };
    if (served === 0) return this.#learntGapMs;
    return gapOf({ requests: served, seconds: (time - since) / 1000 });
  }
}
