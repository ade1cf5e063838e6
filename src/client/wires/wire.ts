import type { Exchange } from "../../capture/exchange.ts";
import type { Transport } from "../../spec/revisions.ts";
import type { Message } from "../../wire/jsonrpc.ts";
import type { Answer } from "../answer.ts";
import type { Draft } from "../draft.ts";
import type { CallListeners } from "../http-call.ts";
import type { Urgency } from "../http.ts";

export interface SendOptions extends CallListeners, Urgency {
  /** Sending it twice does no harm. */
  resend?: boolean;
  /** We do not hang up on a stream that stays open after its response. */
  staysOpen?: boolean;
  /** On stdio, the wait between the writes of one line. */
  gapMs?: number;
  /** If its stream ends early, returns the GET that takes it up again after that event. */
  resume?: (lastEventId: string) => Draft;
}

/** One transport, as one session uses it. */
export interface Wire {
  readonly transport: Transport;
  /** Hears every message from the server. */
  onMessage: (message: Message) => void;
  /** The steps that set the transport up. */
  readonly prelude: Exchange[];
  /** Nothing can be sent any more. */
  readonly dead: boolean;
  send(draft: Draft, options: SendOptions): Answer;
  close(): Promise<void>;
}
