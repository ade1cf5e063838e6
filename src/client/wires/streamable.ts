/** Streamable HTTP: each message is a request of its own. */
import { isChunked, type Header } from "../../wire/headers.ts";
import type { Message } from "../../wire/jsonrpc.ts";
import type { SseItem } from "../../wire/sse.ts";
import { Answer } from "../answer.ts";
import { textOf, type Draft } from "../draft.ts";
import type { HttpCall } from "../http-call.ts";
import type { HttpLink, HttpRequest } from "../http.ts";
import type { SendOptions, Wire } from "./wire.ts";

const MAX_RESUMPTIONS = 20;
const USUAL_RETRY_MS = 100;
/** How long a stream may stay open after its response before we hang up. */
const LINGER_MS = 2000;

export function requestOf(draft: Draft, host: string): HttpRequest {
  const body = textOf(draft);
  const has = (name: string) => draft.headers.some(([other]) => other.toLowerCase() === name);
  // The link would add these two itself, but not in the draft's spelling.
  const headers: Header[] = [...(has("host") ? [] : [["Host", host] as Header]), ...draft.headers];
  if (body !== undefined && !isChunked(headers)) headers.push(["Content-Length", ""]);
  return {
    method: draft.verb,
    headers: headers.map(([name, value]) => [draft.spell(name), value]),
    body,
    anonymous: draft.anonymous,
  };
}

export class StreamableWire implements Wire {
  readonly transport = "http";
  readonly prelude = [];
  onMessage: (message: Message) => void = () => {};
  dead = false;
  readonly #open = new Set<Answer>();

  constructor(private readonly link: HttpLink) {}

  send(draft: Draft, options: SendOptions): Answer {
    let lastEventId: string | undefined;
    let retryMs = USUAL_RETRY_MS;
    let resumptions = 0;
    let timer: NodeJS.Timeout | undefined;

    const onItem = (item: SseItem) => {
      if (item.kind === "retry") retryMs = Math.min(item.ms, 2 ** 31 - 1);
      if (item.kind === "event" && item.id) lastEventId = item.id;
      options.onItem?.(item);
    };
    const onMessage = (message: Message) => {
      // An error that refuses the resumption is not the response that we wait for.
      answer.take(message, resumptions === 0 || current.status === 200);
      this.onMessage(message);
      if (answer.response) timer ??= setTimeout(answer.close, LINGER_MS).unref();
    };
    const start = (step: Draft): HttpCall => {
      const { forget, resend } = options;
      const request = requestOf(step, this.link.url.host);
      const call = this.link.send({ forget, resend, onItem, onMessage, ...request });
      call.onChange(() => (call.over ? ended(call) : answer.touch()));
      return call;
    };
    const ended = (call: HttpCall) => {
      const { resume } = options;
      const after = call.isStream && call.exchange.ending !== "client-closed" && lastEventId;
      if (answer.response || !resume || !after || ++resumptions > MAX_RESUMPTIONS) {
        clearTimeout(timer);
        this.#open.delete(answer);
        // The request left, even if a GET to resume its stream did not.
        const failure = resumptions > 0 && call.failure && { ...call.failure, unsent: false };
        return answer.finish(failure || call.failure);
      }
      timer = setTimeout(() => {
        timer = undefined;
        current = start(resume(after));
        if (current.over) ended(current);
      }, retryMs);
    };

    let current = start(draft);
    const answer = new Answer(draft.message, current.exchange, options, current);
    answer.close = () => {
      clearTimeout(timer);
      this.#open.delete(answer);
      current.close();
      answer.finish();
    };
    this.#open.add(answer);
    if (current.over) ended(current);
    return answer;
  }

  close(): Promise<void> {
    this.dead = true;
    for (const answer of this.#open) answer.close();
    return Promise.resolve();
  }
}
