/** Keeps a stdio server's launches few, and one at a time if a second instance cannot start. */
import type { Dialer, DialOptions } from "../../client/dialer.ts";
import type { Session } from "../../client/session.ts";
import type { Revision } from "../../spec/revisions.ts";
import { inconclusive, EndAttempt } from "../outcome.ts";

/** Instances at once, before and after one has been seen to start beside another. */
const AT_ONCE = { unproven: 2, proven: 4, alone: 1 };

type Start = (options: DialOptions) => Promise<Session>;

export class Launcher {
  /** How long the first instance took to answer. */
  startMs?: number;
  launches = 0;
  #mode: keyof typeof AT_ONCE = "unproven";
  #live = 0;
  /** Instances that have not been heard yet. One of those proves nothing about another. */
  #starting = 0;
  readonly #queue: (() => void)[] = [];

  constructor(
    private readonly dialer: Dialer,
    private readonly maxLaunches: number,
  ) {}

  readonly open = (revision: Revision, options: DialOptions): Promise<Session> =>
    this.launch((more) => this.dialer.open(revision, { ...options, ...more }));

  /** Nothing is known of an instance that has not been spoken to, so it waits for a proof or its turn. */
  async dial(revision: Revision, options: DialOptions): Promise<Session> {
    if (this.dialer.transport !== "stdio") return this.dialer.dial(revision, options);
    await this.#turn(() => this.#mode === "proven" || this.#live === 0);
    return this.#counted(this.dialer.dial(revision, options));
  }

  /** Runs `start` when there is room, and again alone if its instance got nowhere beside another. */
  async launch(start: Start): Promise<Session> {
    if (this.dialer.transport !== "stdio") return start({});
    await this.#turn(() => this.#mode === "proven" || this.#starting === 0);
    const doubtful = this.#live > 1 && this.#mode === "unproven";
    // An instance that waits for the first one's lock must not cost the whole start timeout.
    const greetMs = Math.min(this.dialer.startTimeoutMs, 4 * (this.startMs ?? 0) + 2000);
    const session = await this.#counted(start(doubtful ? { greetMs } : {}), ({ heard }) => {
      // If the other has ended meanwhile, this one may have started only for that reason.
      if (doubtful && (!heard || this.#live > 1)) this.#mode = heard ? "proven" : "alone";
    });
    this.startMs ??= session.greeting?.tookMs;
    if (!doubtful || session.heard) return session;
    await session.close();
    return this.launch(start);
  }

  async #turn(ready: () => boolean): Promise<void> {
    while (this.#live >= AT_ONCE[this.#mode] || !ready()) {
      await new Promise<void>((resolve) => this.#queue.push(resolve));
    }
    if (this.launches >= this.maxLaunches) {
      const message = `We have started the server ${this.maxLaunches} times, which is our limit.`;
      throw new EndAttempt(inconclusive(message));
    }
    this.launches++;
    this.#live++;
    this.#starting++;
  }

  /** `onStart` is called before any other instance gets its turn. */
  async #counted(
    starting: Promise<Session>,
    onStart?: (session: Session) => void,
  ): Promise<Session> {
    const release = () => {
      this.#live--;
      this.#next();
    };
    try {
      const session = await starting;
      onStart?.(session);
      if (session.over) release();
      else void session.until(() => false, Infinity).then(release);
      return session;
    } catch (error) {
      release();
      throw error;
    } finally {
      this.#starting--;
      this.#next();
    }
  }

  #next(): void {
    for (const wake of this.#queue.splice(0)) wake();
  }
}
