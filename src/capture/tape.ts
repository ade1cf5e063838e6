import type { Frame, FrameSink } from "./frames.ts";

type Unstamped<F> = F extends unknown ? Omit<F, "at" | "channel"> : never;

/** Writes the frames of one HTTP exchange or one process. */
export type Channel = (frame: Unstamped<Frame>) => void;

/** Stamps the frames of live traffic with their time and channel. */
export class Tape {
  readonly startedAt = new Date().toISOString();
  readonly #origin = performance.now();
  #channels = 0;

  constructor(private readonly sink: FrameSink = () => {}) {}

  /** Milliseconds since the tape started. */
  now(): number {
    return Math.round((performance.now() - this.#origin) * 100) / 100;
  }

  open(): Channel {
    const channel = ++this.#channels;
    return (frame) => this.sink({ at: this.now(), channel, ...frame });
  }
}

/** The `error` of an `unknown` ending whose answer was whole so far, and still open. */
export const RECORDER_STOPPED = "the recorder was stopped";
