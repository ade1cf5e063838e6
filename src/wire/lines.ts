import { isUtf8 } from "node:buffer";
import { MAX_MESSAGE_BYTES, scanNesting } from "./json.ts";
import { readPayload, type Message } from "./jsonrpc.ts";

export type LineKind =
  | "message"
  /** A message that is pretty-printed over several lines. */
  | "spread"
  /** A message that shares its line with other text, such as a log line with no newline. */
  | "mixed"
  /** JSON without a `jsonrpc` member: a structured log line, or a message that forgot it. */
  | "no-jsonrpc"
  /** JSON that has `jsonrpc` but is no request, notification or response. */
  | "not-a-message"
  | "log"
  | "blank"
  /** A `Content-Length` header, as the Language Server Protocol frames messages. */
  | "lsp-header"
  | "invalid-utf8"
  | "too-large"
  | "too-deep";

export interface Line {
  kind: LineKind;
  /** The line without its newline; all its lines for `spread`; only its start for `too-large`. */
  text: string;
  /** What could be read from it, so that a session carries on past a flawed line. */
  messages: Message[];
  batch: boolean;
}

const NEWLINE = 0x0a;
const KEPT_OF_TOO_LARGE = 200;

/** Splits one direction of a stdio connection into lines, and says what each one is. */
export class LineReader {
  #pieces: Buffer[] = [];
  #size = 0;
  #skipping = false;
  /** Lines that may turn out to be one JSON value. */
  #open: { lines: string[]; depth: number; size: number } | undefined;

  constructor(private readonly emit: (line: Line) => void) {}

  push(bytes: Buffer): void {
    let from = 0;
    for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, from)) {
      this.#hold(bytes.subarray(from, end));
      this.#endLine();
      from = end + 1;
    }
    if (from < bytes.length) this.#hold(bytes.subarray(from));
  }

  /** The text since the last newline. */
  get unfinished(): string {
    return Buffer.concat(this.#pieces).toString();
  }

  /** Reports what is still held. Call it when the stream has ended. */
  end(): void {
    if (this.#size > 0) this.#endLine();
    this.#abandon();
  }

  #hold(piece: Buffer): void {
    if (this.#skipping) return;
    this.#pieces.push(piece);
    this.#size += piece.length;
    if (this.#size <= MAX_MESSAGE_BYTES) return;
    this.#plain("too-large", Buffer.concat(this.#pieces, KEPT_OF_TOO_LARGE).toString());
    this.#pieces = [];
    this.#size = 0;
    this.#skipping = true;
  }

  #endLine(): void {
    const [only] = this.#pieces;
    const bytes = only && this.#pieces.length === 1 ? only : Buffer.concat(this.#pieces);
    this.#pieces = [];
    this.#size = 0;
    if (this.#skipping) this.#skipping = false;
    else this.#take(bytes.toString(), isUtf8(bytes));
  }

  #take(text: string, utf8: boolean): void {
    if (this.#open && this.#continues(this.#open, text)) return;
    if (/^\s*(\{\s*("|$)|\[\s*(\{|$))/.test(text) && /[{[,:]\s*$/.test(text)) {
      this.#open = { lines: [text], depth: scanNesting(text, 0).depth, size: text.length };
      return;
    }
    const line = classify(text);
    this.emit(utf8 ? line : { ...line, kind: "invalid-utf8" });
  }

  #continues(open: { lines: string[]; depth: number; size: number }, text: string): boolean {
    // A log line that only looked like the start of JSON must not swallow the messages after it.
    if (!/^\s*([\]["{},\d-]|true|false|null|$)/.test(text) || isWholeMessage(text)) {
      this.#abandon();
      return false;
    }
    open.lines.push(text);
    open.depth = scanNesting(text, open.depth).depth;
    open.size += text.length;
    if (open.size > MAX_MESSAGE_BYTES) this.#abandon();
    else if (open.depth <= 0) {
      this.#open = undefined;
      const whole = classify(open.lines.join("\n"));
      this.emit(whole.messages.length > 0 ? { ...whole, kind: "spread" } : whole);
    }
    return true;
  }

  #abandon(): void {
    const open = this.#open;
    this.#open = undefined;
    if (open) this.#plain("log", open.lines.join("\n"));
  }

  #plain(kind: LineKind, text: string): void {
    this.emit({ kind, text, messages: [], batch: false });
  }
}

function isWholeMessage(text: string): boolean {
  return text.startsWith("{") && text.includes('"jsonrpc"') && classify(text).kind === "message";
}

function classify(text: string): Line {
  const line = (kind: LineKind, messages: Message[] = [], batch = false): Line => ({
    kind,
    text,
    messages,
    batch,
  });
  if (text.trim() === "") return line("blank");
  const payload = readPayload(text);
  switch (payload.kind) {
    case "messages": {
      if (payload.messages.every(({ value }) => value.jsonrpc !== undefined)) {
        return line("message", payload.messages, payload.batch);
      }
      // Without `jsonrpc`, only a response is likely to be meant for us: logs have a `method` too.
      const responses = payload.messages.filter((m) => m.kind === "result" || m.kind === "error");
      return line("no-jsonrpc", responses, payload.batch);
    }
    case "other-json":
      if (typeof payload.value !== "object" || payload.value === null) return line("log");
      return line(text.includes('"jsonrpc"') ? "not-a-message" : "no-jsonrpc");
    case "too-deep":
      return line("too-deep");
    case "syntax": {
      if (/^content-length:\s*\d+\s*$/i.test(text)) return line("lsp-header");
      const messages = responsesWithin(text);
      return line(messages.length > 0 ? "mixed" : "log", messages);
    }
  }
}

/** Only responses are rescued from a line of other text: a request there is a log of our own. */
function responsesWithin(text: string): Message[] {
  const payload = readPayload(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  if (payload.kind !== "messages") return [];
  return payload.messages.filter((m) => m.value.jsonrpc !== undefined && !("method" in m));
}
