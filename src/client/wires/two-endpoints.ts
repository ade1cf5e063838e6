/** HTTP+SSE, the transport of 2024-11-05: one stream brings every answer, and says where to POST. */
import type { Exchange } from "../../capture/exchange.ts";
import { MEDIA } from "../../spec/names.ts";
import type { Message } from "../../wire/jsonrpc.ts";
import { Answer } from "../answer.ts";
import { textOf, type Draft } from "../draft.ts";
import type { Failure } from "../failure.ts";
import type { HttpCall } from "../http-call.ts";
import type { HttpLink } from "../http.ts";
import { Pairing } from "./pairing.ts";
import { requestOf } from "./streamable.ts";
import type { SendOptions, Wire } from "./wire.ts";

const STREAM_ENDED: Failure = { kind: "reset", detail: "the server closed the event stream" };
/** Evidence keeps the stream's start, which names the endpoint; the rest may run for ever. */
const KEPT_OF_STREAM = 1 << 20;

export class TwoEndpointWire implements Wire {
  readonly transport = "sse";
  readonly prelude: Exchange[];
  readonly stream: HttpCall;
  onMessage: (message: Message) => void = () => {};
  /** Where the server asks us to POST. */
  endpoint?: URL;
  readonly #pairing = new Pairing();

  constructor(private readonly link: HttpLink) {
    const listeners = { forget: false };
    this.stream = link.send({
      method: "GET",
      headers: [["Accept", MEDIA.sse]],
      resend: true,
      get forget() {
        return listeners.forget;
      },
      onItem: (item) => {
        listeners.forget = this.stream.body.length > KEPT_OF_STREAM;
        if (item.kind !== "event" || item.event !== "endpoint") return;
        if (URL.canParse(item.data, link.url.href)) this.endpoint ??= new URL(item.data, link.url);
      },
      onMessage: (message) => {
        const owner = this.#pairing.ownerOf(message);
        if (owner) this.#pairing.deliver(owner, message);
        this.onMessage(message);
      },
    });
    this.stream.exchange.keptOpen = true;
    this.stream.onChange(() => {
      if (this.stream.over) this.#pairing.finishAll(this.stream.failure ?? STREAM_ENDED);
    });
    this.prelude = [this.stream.exchange];
  }

  get dead(): boolean {
    return this.stream.over;
  }

  /** Whether the stream names an endpoint. We contact no origin but the one that the user named. */
  async opened(ms: number): Promise<boolean> {
    await this.stream.until(() => this.endpoint, ms);
    return this.endpoint?.origin === this.link.url.origin;
  }

  send(draft: Draft, options: SendOptions): Answer {
    const request = requestOf(draft, this.link.url.host);
    const call = this.link.send({ ...request, url: this.endpoint?.href, resend: options.resend });
    const answer = new Answer(draft.message, call.exchange, options, call);
    const asks = draft.text !== undefined || (draft.message?.method && "id" in draft.message);
    if (asks) this.#pairing.expect(answer, textOf(draft)?.toString() ?? "");
    else this.#pairing.notified();
    const posted = () => {
      if (!call.over) return;
      const accepted = !call.failure && (call.status ?? 0) < 300;
      if (asks && accepted && !this.dead) return answer.touch();
      for (const message of call.messages) answer.take(message);
      answer.finish(call.failure ?? (this.dead ? STREAM_ENDED : undefined));
    };
    call.onChange(posted);
    posted();
    return answer;
  }

  close(): Promise<void> {
    this.#pairing.finishAll();
    this.stream.close();
    return Promise.resolve();
  }
}
