import { StringDecoder } from "node:string_decoder";
import { MAX_MESSAGE_BYTES } from "../../wire/json.ts";
import { sseReader, type SseItem } from "../../wire/sse.ts";
import { toBuffer, type Bytes } from "../bytes.ts";

/** A stream may run for days, so only its start is kept. */
const KEPT_OF_STREAM = 32_768;

/** The body of one HTTP answer, as its pieces arrive. */
export class Body {
  /** Undefined until a piece has arrived. */
  text: string | undefined;
  omitted = 0;
  /** A piece is missing from the capture, or past our limit. */
  gap = false;
  invalidUtf8 = false;
  #decoder: StringDecoder | undefined;
  #sinceItem = 0;
  readonly #feed: ((text: string) => void) | undefined;

  /** With `onItem`, the body is read as an event stream. */
  constructor(onItem?: (item: SseItem) => void) {
    this.#feed =
      onItem &&
      sseReader((item) => {
        this.#sinceItem = 0;
        onItem(item);
      });
  }

  get isStream(): boolean {
    return this.#feed !== undefined;
  }

  /** Keeps a piece, and returns its text for `read`. */
  keep(bytes: Bytes): string {
    const piece = this.#decode(bytes);
    this.#sinceItem += piece?.length ?? 0;
    if (piece === undefined || this.#sinceItem > MAX_MESSAGE_BYTES) this.gap = true;
    if (piece === undefined) return "";
    const room = (this.isStream ? KEPT_OF_STREAM : MAX_MESSAGE_BYTES) - (this.text?.length ?? 0);
    this.text = (this.text ?? "") + piece.slice(0, room);
    this.omitted += Math.max(0, piece.length - room);
    return piece;
  }

  read(piece: string): void {
    if (!this.gap) this.#feed?.(piece);
  }

  #decode(bytes: Bytes): string | undefined {
    if (bytes.text !== undefined && !this.#decoder) return bytes.text;
    const buffer = toBuffer(bytes);
    if (!buffer) return undefined;
    // A piece that ends within a character is stored as base64, though the whole is sound.
    const text = (this.#decoder ??= new StringDecoder()).write(buffer);
    this.invalidUtf8 ||= text.includes("\uFFFD") && !buffer.includes(0xbd);
    return text;
  }
}
