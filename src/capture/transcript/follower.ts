import type { Frame } from "../frames.ts";

/** Follows the frames of one channel. */
export interface Follower {
  push(frame: Frame): void;
  /** The capture has ended while the channel was open. */
  abandon(): void;
}
