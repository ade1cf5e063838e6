/**
 * Each message is an HTTP request of its own. In Streamable HTTP its answer holds the response. In
 * HTTP+SSE the response comes on the stream that named the URL to post to.
 */
import type { Exchange } from "../../capture/exchange.ts";
import type { Transport } from "../../spec/revisions.ts";
import type { Failure } from "../failure.ts";
import { SharedChannel } from "./shared-channel.ts";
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

const STREAM_ENDED: Failure = { kind: "reset", detail: "the server closed the event stream" };

/** An HTTP+SSE stream. */
interface EndpointStream {
  call: HttpCall;
  channel: SharedChannel;
}

function requestOf(draft: Draft, host: string): HttpRequest {
  const body = textOf(draft);
  const has = (name: string) => draft.headers.some(([other]) => other.toLowerCase() === name);
  // The link would add these two itself, but not in the draft's spelling.
  const headers: Header[] = [...(has("host") ? [] : [["Host", host] as Header]), ...draft.headers];
  if (body !== undefined && !isChunked(headers) && !has("content-length")) {
    headers.push(["Content-Length", ""]);
  }
  return {
    method: draft.verb,
    url: draft.url,
    headers: headers.map(([name, value]) => [draft.spell(name), value]),
    body,
    anonymous: draft.anonymous,
  };
}

export class HttpWire implements Wire {
  readonly transport: Transport = "http";
  readonly prelude: Exchange[] = [];
  /** Where the latest HTTP+SSE stream asks us to POST. */
  endpoint?: URL;
  readonly #streams = new Map<string, EndpointStream>();
  onMessage: (message: Message) => void = () => {};
  #closed = false;
  readonly #open = new Set<Answer>();

  constructor(readonly link: HttpLink) {}

  get dead(): boolean {
    return this.#closed;
  }

  send(draft: Draft, options: SendOptions): Answer {
    const stream =
      draft.verb === "POST" ? this.#streams.get(draft.url ?? this.link.url.href) : undefined;
    return stream ? this.#post(draft, options, stream) : this.#exchange(draft, options);
  }

  close(): Promise<void> {
    this.#closed = true;
    for (const { channel } of this.#streams.values()) channel.finishAll();
    for (const answer of this.#open) answer.close();
    return Promise.resolve();
  }

  #request(draft: Draft, { resend, unpaced, session }: SendOptions): HttpRequest {
    const { host } = draft.url === undefined ? this.link.url : new URL(draft.url);
    return { ...requestOf(draft, host), resend, unpaced, session };
  }

  #exchange(draft: Draft, options: SendOptions): Answer {
    let channel: SharedChannel | undefined;
    let lastEventId: string | undefined;
    let retryMs = USUAL_RETRY_MS;
    let resumptions = 0;
    let timer: NodeJS.Timeout | undefined;

    const onItem = (item: SseItem) => {
      if (item.kind === "retry") retryMs = Math.min(item.ms, 2 ** 31 - 1);
      if (item.kind === "event" && item.id) lastEventId = item.id;
      if (item.kind === "event" && item.event === "endpoint" && draft.verb === "GET") {
        channel ??= this.#adopt(current, item.data);
      }
      options.onItem?.(item);
    };
    const onMessage = (message: Message) => {
      // An error that refuses the resumption is not the response that we wait for.
      answer.take(message, !channel && (resumptions === 0 || current.status === 200));
      channel?.route(message)?.deliver();
      this.onMessage(message);
      if (!answer.response || options.staysOpen) return;
      timer ??= setTimeout(answer.close, LINGER_MS).unref();
    };
    const start = (step: Draft): HttpCall => {
      const call = this.link.send({
        ...this.#request(step, options),
        get forget() {
          return options.forget;
        },
        onItem,
        onMessage,
      });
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

  #adopt(call: HttpCall, endpoint: string): SharedChannel | undefined {
    const { url } = call.exchange.request;
    if (!URL.canParse(endpoint, url)) return undefined;
    const channel = new SharedChannel();
    this.endpoint = new URL(endpoint, url);
    this.#streams.set(this.endpoint.href, { call, channel });
    call.onChange(() => call.over && channel.finishAll(call.failure ?? STREAM_ENDED));
    return channel;
  }

  #post(draft: Draft, options: SendOptions, stream: EndpointStream): Answer {
    const call = this.link.send(this.#request(draft, options));
    const answer = new Answer(draft.message, call.exchange, options, call);
    const asks = stream.channel.expect(answer, textOf(draft)?.toString() ?? "");
    const posted = () => {
      if (!call.over) return;
      const accepted = !call.failure && (call.status ?? 0) < 300;
      if (asks && accepted && !stream.call.over) return answer.touch();
      for (const message of call.messages) answer.take(message);
      answer.finish(call.failure ?? (stream.call.over && !answer.ok ? STREAM_ENDED : undefined));
    };
    call.onChange(posted);
    posted();
    return answer;
  }
}
