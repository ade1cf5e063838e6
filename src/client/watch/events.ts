import type { Revision } from "../../spec/revisions.ts";
import type { Json } from "../../wire/json.ts";

export type Via = "notification" | "re-read";

export interface WatchCounts {
  /** Changes that a notification announced. */
  notification: number;
  /** Changes that only reading again found. */
  reRead: number;
  reconnects: number;
}

export type WatchEvent =
  /** What a resource held at the start. */
  | { event: "value"; uri: string; contents: Json[] }
  /** `contents` is null when the resource is gone. */
  | { event: "change"; uri: string; via: Via; contents: Json[] | null }
  /** We are subscribed, and every resource has been read since. */
  | { event: "connected"; revision: Revision; sameSession: boolean }
  | { event: "disconnected"; reason: string; waitMs: number }
  | { event: "notice"; message: string }
  | ({ event: "summary" } & WatchCounts);
