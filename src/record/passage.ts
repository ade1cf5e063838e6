/** Turns one HTTP exchange into frames as it passes. */
import type { Transform } from "node:stream";
import { fromBuffer, type Bytes } from "../capture/bytes.ts";
import { decoded, decoderFor, isCoded } from "../capture/codings.ts";
import type { Ending, FrameOf } from "../capture/frames.ts";
import type { Channel } from "../capture/tape.ts";
import type { Header } from "../wire/headers.ts";
import { MAX_MESSAGE_BYTES } from "../wire/json.ts";

type RequestHead = Pick<FrameOf<"request">, "method" | "url" | "httpVersion" | "headers">;

export class Passage {
  /** Set while a compressed piece is being unpacked. It resolves once its frames are written. */
  unpacking: Promise<void> | undefined;
  /** The request's body, until its frame is written. */
  #sent: Buffer[] | undefined = [];
  #sentBytes = 0;
  #decoder: Transform | undefined;
  #unreadable: string | undefined;
  #ended = false;

  constructor(
    readonly request: RequestHead,
    private readonly channel: Channel,
  ) {}

  send(bytes: Buffer): void {
    if ((this.#sentBytes += bytes.length) <= MAX_MESSAGE_BYTES) this.#sent?.push(bytes);
  }

  sent(): void {
    const whole = this.#sentBytes <= MAX_MESSAGE_BYTES && this.#sent && Buffer.concat(this.#sent);
    const body =
      whole && isCoded(this.request.headers) ? decoded(whole, this.request.headers) : whole;
    this.#writeRequest(body ? fromBuffer(body) : {});
  }

  respond(status: number, statusText: string, headers: Header[]): void {
    this.#writeRequest({});
    this.channel({ kind: "response", status, statusText, headers });
    if (!isCoded(headers)) return;
    this.#decoder = decoderFor(headers)
      ?.on("data", (bytes: Buffer) => this.channel({ kind: "data", ...fromBuffer(bytes) }))
      .on("error", () => (this.#unreadable = "the body does not unpack"));
    if (!this.#decoder) this.#unreadable = "the body is in a coding that we cannot unpack";
  }

  receive(bytes: Buffer): void {
    const decoder = this.#decoder;
    if (this.#unreadable || this.#ended) return;
    if (!decoder) return this.channel({ kind: "data", ...fromBuffer(bytes) });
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
    this.#writeRequest({});
    const write = () => {
      this.#decoder?.destroy();
      const unknown = this.#unreadable !== undefined;
      this.channel({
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

  /** A server may answer before the body is all there, and then the body stands as unknown. */
  #writeRequest(body: Bytes): void {
    if (this.#sent) this.channel({ kind: "request", ...this.request, ...body });
    this.#sent = undefined;
  }
}
