/** Turns one HTTP exchange into frames as it passes. */
import type { Transform } from "node:stream";
import { fromBuffer, type Bytes } from "../capture/bytes.ts";
import { decoded, decoderFor, isCoded } from "../capture/codings.ts";
import type { Ending, FrameOf, Rewrite } from "../capture/frames.ts";
import type { Channel } from "../capture/tape.ts";
import { header, type Header } from "../wire/headers.ts";
import { MAX_MESSAGE_BYTES } from "../wire/json.ts";

export type RequestHead = Pick<FrameOf<"request">, "method" | "url" | "httpVersion" | "headers">;

/** An early answer is kept from the client while the body keeps coming with gaps shorter than this. */
const BODY_GAP_MS = 250;
/** The longest that an answer, and then its frames, wait for the request's body. */
const BODY_WAIT_MS = 5000;

export class Passage {
  /** Set while a compressed piece is being unpacked. It resolves once its frames are written. */
  unpacking: Promise<void> | undefined;
  /** The request's body, until its frame is written. */
  #sent: Buffer[] | undefined = [];
  #sentBytes = 0;
  /** Frames that wait for an earlier one, such as that of a request whose body is still coming. */
  readonly #early: Parameters<Channel>[0][] = [];
  /** The response's frame waits to learn what was rewritten in its head. */
  #rewriting = false;
  #earlyTimer: NodeJS.Timeout | undefined;
  #bodyWait: { over: Promise<void>; gap: NodeJS.Timeout; stop(): void } | undefined;
  #decoder: Transform | undefined;
  #unreadable: string | undefined;
  #ended = false;

  constructor(
    readonly request: RequestHead,
    private readonly channel: Channel,
  ) {}

  send(bytes: Buffer): void {
    if ((this.#sentBytes += bytes.length) <= MAX_MESSAGE_BYTES) this.#sent?.push(bytes);
    else this.loseBody();
    this.#bodyWait?.gap.refresh();
  }

  /**
   * Resolves when the rest of the body has come, or has stopped coming. Many clients stop sending
   * once they see an answer, so the answer waits for this. Undefined if there is nothing to wait for.
   */
  restOfBody(): Promise<void> | undefined {
    const awaitsContinue = this.#sentBytes === 0 && header(this.request.headers, "expect");
    if (!this.#sent || awaitsContinue) return undefined;
    if (!this.#bodyWait) {
      let stop = () => {};
      const over = new Promise<void>((resolve) => (stop = resolve));
      // Bytes that arrived while we were busy are read before an immediate runs.
      const gap = setTimeout(() => {
        const had = this.#sentBytes;
        setImmediate(() => had === this.#sentBytes && stop());
      }, BODY_GAP_MS);
      setTimeout(stop, BODY_WAIT_MS).unref();
      this.#bodyWait = { over, gap, stop };
    }
    return this.#bodyWait.over;
  }

  /** The rest of the body will not come, so the request is written with its body unknown. */
  loseBody(): void {
    this.#writeRequest({});
  }

  sent(): void {
    const whole = this.#sent && Buffer.concat(this.#sent);
    const body =
      whole && isCoded(this.request.headers) ? decoded(whole, this.request.headers) : whole;
    this.#writeRequest(body ? fromBuffer(body) : {});
  }

  respond(
    status: number,
    statusText: string,
    headers: Header[],
    rewriting?: Promise<{ rewritten?: Rewrite[] }>,
  ): void {
    const frame: Parameters<Channel>[0] = { kind: "response", status, statusText, headers };
    this.#rewriting = rewriting !== undefined;
    void rewriting?.then(({ rewritten }) => {
      if (rewritten) frame.rewritten = rewritten;
      this.#rewriting = false;
      this.#release();
    });
    this.#write(frame);
    if (!isCoded(headers)) return;
    this.#decoder = decoderFor(headers)
      ?.on("data", (bytes: Buffer) => this.#write({ kind: "data", ...fromBuffer(bytes) }))
      .on("error", () => (this.#unreadable = "the body does not unpack"));
    if (!this.#decoder) this.#unreadable = "the body is in a coding that we cannot unpack";
  }

  receive(bytes: Buffer): void {
    const decoder = this.#decoder;
    if (this.#unreadable || this.#ended) return;
    if (!decoder) return this.#write({ kind: "data", ...fromBuffer(bytes) });
    this.#afterUnpacking(
      () =>
        new Promise((resolve) => {
          if (decoder.destroyed) return resolve();
          decoder.once("close", resolve).write(bytes, () => {
            decoder.off("close", resolve);
            setImmediate(resolve);
          });
        }),
    );
  }

  end(how: Ending, error?: string): void {
    if (this.#ended) return;
    this.#ended = true;
    const write = () => {
      this.#decoder?.destroy();
      const unknown = this.#unreadable !== undefined;
      this.#write({
        kind: "end",
        how: unknown ? "unknown" : how,
        error: this.#unreadable ?? error,
      });
    };
    if (this.unpacking) this.#afterUnpacking(write);
    else write();
  }

  #afterUnpacking(step: () => void | Promise<void>): void {
    this.unpacking = Promise.resolve(this.unpacking).then(step);
  }

  #write(frame: Parameters<Channel>[0]): void {
    this.#early.push(frame);
    if (this.#sent) this.#earlyTimer ??= setTimeout(() => this.loseBody(), BODY_WAIT_MS).unref();
    this.#release();
  }

  #release(): void {
    if (this.#sent || this.#rewriting) return;
    for (const frame of this.#early.splice(0)) this.channel(frame);
  }

  #writeRequest(body: Bytes): void {
    if (this.#sent) this.channel({ kind: "request", ...this.request, ...body });
    this.#sent = undefined;
    clearTimeout(this.#earlyTimer);
    this.#bodyWait?.stop();
    this.#release();
  }
}
