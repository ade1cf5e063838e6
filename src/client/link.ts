/** What the HTTP and stdio links share: their options, and waiting with a deadline. */
import type { Tape } from "../capture/tape.ts";
import type { Outbox } from "./outbox.ts";

export const DEFAULT_TIMEOUT_MS = 10_000;
export const DEFAULT_START_TIMEOUT_MS = 45_000;

export interface LinkOptions {
  /** Records all traffic. */
  tape?: Tape;
  /** The wait for each answer. */
  timeoutMs?: number;
  /** The wait for a command's first answer. */
  startTimeoutMs?: number;
  /** Decides when each request leaves. */
  outbox?: Outbox;
  signal?: AbortSignal;
}

/** Something that changes as bytes arrive, until it is over. */
export class Changing {
  /** Set while its request waits to leave. No deadline runs until then. */
  queued?: Promise<void>;
  #over = false;
  readonly #listeners = new Set<() => void>();

  get over(): boolean {
    return this.#over;
  }

  /** Returns a function that stops the listening. */
  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Resolves true once the test holds, and false if it is over or the time is up before that. */
  until(test: () => unknown, ms: number): Promise<boolean> {
    if (test()) return Promise.resolve(true);
    if (this.#over) return Promise.resolve(false);
    if (this.queued) return this.queued.then(() => this.until(test, ms));
    return new Promise((resolve) => {
      const finish = () => {
        clearTimeout(timer);
        stop();
        resolve(Boolean(test()));
      };
      // If we were busy when the time ran out, the answer may be waiting to be read.
      const timer = ms === Infinity ? undefined : setTimeout(() => setImmediate(finish), ms);
      const stop = this.onChange(() => {
        if (this.#over || test()) finish();
      });
    });
  }

  protected changed(over = false): void {
    this.#over ||= over;
    for (const listener of [...this.#listeners]) listener();
  }
}

/** Waits, but no longer than until the signal aborts. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const finish = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finish);
      resolve();
    };
    const timer = setTimeout(finish, ms);
    signal?.addEventListener("abort", finish);
  });
}
