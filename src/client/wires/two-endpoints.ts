/** HTTP+SSE, the transport of 2024-11-05: one stream brings every answer, and says where to POST. */
import { MEDIA } from "../../spec/names.ts";
import type { Answer } from "../answer.ts";
import type { Draft } from "../draft.ts";
import type { HttpCall } from "../http-call.ts";
import type { HttpLink } from "../http.ts";
import { HttpWire } from "./http-wire.ts";
import type { SendOptions } from "./wire.ts";

/** Evidence keeps the stream's start, which names the endpoint; the rest may run for ever. */
const KEPT_OF_STREAM = 1 << 20;

/** An HTTP wire that opens the stream itself, and posts everything where that says. */
export class TwoEndpointWire extends HttpWire {
  override readonly transport = "sse";
  readonly stream: HttpCall;

  constructor(link: HttpLink) {
    super(link);
    let full = false;
    const opening = super.send(
      { verb: "GET", headers: [["Accept", MEDIA.sse]], spell: (name) => name },
      {
        resend: true,
        get forget() {
          return full;
        },
        onItem: () => (full = this.stream.body.length > KEPT_OF_STREAM),
      },
    );
    this.stream = opening.call as HttpCall;
    this.stream.exchange.keptOpen = true;
    this.prelude.push(this.stream.exchange);
  }

  override get dead(): boolean {
    return this.stream.over;
  }

  /** Whether the stream names an endpoint. We contact no origin but the one that the user named. */
  async opened(ms: number): Promise<boolean> {
    await this.stream.until(() => this.endpoint, ms);
    return this.endpoint?.origin === this.link.url.origin;
  }

  override send(draft: Draft, options: SendOptions): Answer {
    return super.send({ url: this.endpoint?.href, ...draft }, options);
  }
}
