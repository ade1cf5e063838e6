/** How a rule says which messages it looks at, so that the judge hands it no others. */
import type { Side } from "../capture/events.ts";
import type { Message } from "../wire/jsonrpc.ts";

export interface MessageSort {
  from: Side;
  kind: Message["kind"];
  /** Its own, or that of the request which it answers. */
  method: string | undefined;
}

/** It is asked once for each sort, so the answer may depend on nothing else. */
export type Interest = (sort: MessageSort) => boolean;

/** What one side sends: of these kinds, or of any if none is named. */
export const sentFrom =
  (side: Side, ...kinds: Message["kind"][]): Interest =>
  ({ from, kind }) =>
    from === side && (kinds.length === 0 || kinds.includes(kind));

/** Requests and notifications with one of these methods. */
export const callsOf =
  (...methods: string[]): Interest =>
  ({ kind, method = "" }) =>
    (kind === "request" || kind === "notification") && methods.includes(method);

/** Responses to requests with one of these methods. */
export const answersTo =
  (...methods: string[]): Interest =>
  ({ kind, method = "" }) =>
    (kind === "result" || kind === "error") && methods.includes(method);
