/**
 * Finds the messages in one direction of an HTTP/1 connection. `node:http` cannot relay them
 * unchanged: it adds headers, frames bodies anew, and pools connections.
 */
import { header, isChunked, type Header } from "../wire/headers.ts";

export interface Head {
  /** The head as it came, blank line included, one character a byte. */
  raw: string;
  startLine: string;
  headers: Header[];
}

/** A body's length in bytes, or how else its end is found. */
export type BodyLength = number | "chunked" | "until-close";

export interface Http1Listener {
  head(head: Head): BodyLength;
  /** Every byte that is not part of a head. `content` is false for a chunk's framing. */
  body(bytes: Buffer, content: boolean): void;
  end(): void;
  /** Nothing more can be read. */
  lost(reason: string): void;
}

const MAX_HEAD_BYTES = 256 * 1024;
const NEWLINE = 0x0a;

/** How the headers frame a body, if they do. */
export function framingOf(headers: Header[]): BodyLength | undefined {
  if (isChunked(headers)) return "chunked";
  const length = header(headers, "content-length");
  return length !== undefined && /^\d+$/.test(length) ? Number(length) : undefined;
}

export class Http1Reader {
  #state: "head" | "content" | "chunk-size" | "chunk" | "chunk-end" | "trailer" | "lost" = "head";
  #left = 0;
  #line = "";
  #head: string[] = [];
  #headBytes = 0;

  constructor(
    private readonly startLine: RegExp,
    private readonly listener: Http1Listener,
  ) {}

  /** The body being read ends when the connection does. */
  get endsWithClose(): boolean {
    return this.#state === "content" && this.#left === Infinity;
  }

  /** The bytes of a head that is not complete. No listener has had them yet. */
  get unfinishedHead(): Buffer {
    return Buffer.from(this.#state === "head" ? this.#head.join("") + this.#line : "", "latin1");
  }

  push(bytes: Buffer): void {
    for (let rest = bytes; rest.length > 0;) {
      if (this.#state === "lost") return this.listener.body(rest, false);
      rest =
        this.#state === "content" || this.#state === "chunk"
          ? this.#content(rest)
          : this.#text(rest);
    }
  }

  #content(bytes: Buffer): Buffer {
    const content = bytes.subarray(0, Math.min(this.#left, bytes.length));
    this.#left -= content.length;
    this.listener.body(content, true);
    if (this.#left === 0 && this.#state === "chunk") this.#state = "chunk-end";
    else if (this.#left === 0) this.#end();
    return bytes.subarray(content.length);
  }

  #text(bytes: Buffer): Buffer {
    const whole = bytes.indexOf(NEWLINE) + 1;
    const taken = bytes.subarray(0, whole || bytes.length);
    if (this.#state !== "head") this.listener.body(taken, false);
    this.#line += taken.toString("latin1");
    if (this.#headBytes + this.#line.length > MAX_HEAD_BYTES) {
      this.#lose(`its head is larger than the limit of ${MAX_HEAD_BYTES / 1024} KiB`);
    } else if (this.#state === "head" && this.#head.length === 0 && !/^[\w\r\n]/.test(this.#line)) {
      // A TLS greeting may hold no newline, so waiting for one would hang its sender.
      this.#lose("it is not plain HTTP");
    } else if (whole) this.#endLine();
    return bytes.subarray(taken.length);
  }

  #endLine(): void {
    const line = this.#line;
    const blank = line === "\r\n" || line === "\n";
    if (this.#state === "head" && this.#head.length === 0 && !blank && !this.startLine.test(line)) {
      return this.#lose("it is not HTTP/1");
    }
    this.#line = "";
    if (this.#state === "chunk-end") this.#state = "chunk-size";
    else if (this.#state === "chunk-size") this.#startChunk(line);
    else if (this.#state === "trailer") {
      if (blank) this.#end();
    } else if (blank && this.#head.length === 0) this.listener.body(Buffer.from(line), false);
    else {
      this.#head.push(line);
      this.#headBytes += line.length;
      if (blank) this.#endHead();
    }
  }

  #startChunk(line: string): void {
    this.#left = /^[\da-f]/i.test(line) ? parseInt(line, 16) : NaN;
    if (Number.isNaN(this.#left)) this.#lose("a chunk has no size");
    else this.#state = this.#left === 0 ? "trailer" : "chunk";
  }

  #endHead(): void {
    const [startLine = "", ...lines] = this.#head;
    const raw = this.#head.join("");
    this.#head = [];
    this.#headBytes = 0;
    const headers = lines.flatMap((line): Header[] => {
      const colon = line.indexOf(":");
      return colon > 0 ? [[line.slice(0, colon), withoutPadding(line.slice(colon + 1))]] : [];
    });
    const framing = this.listener.head({ raw, startLine: withoutPadding(startLine), headers });
    if (framing === 0) return this.#end();
    this.#state = framing === "chunked" ? "chunk-size" : "content";
    this.#left = typeof framing === "number" ? framing : Infinity;
  }

  #end(): void {
    this.#state = "head";
    this.listener.end();
  }

  #lose(reason: string): void {
    this.listener.body(this.unfinishedHead, false);
    this.#state = "lost";
    this.listener.lost(reason);
  }
}

/** `trim` would also take the byte A0, which ends many a UTF-8 character. */
function withoutPadding(text: string): string {
  let end = text.length;
  while (end > 0 && " \t\r\n".includes(text.charAt(end - 1))) end--;
  return text.slice(0, end).replace(/^[ \t]+/, "");
}
