import { mediaType, type Header } from "../wire/headers.ts";
import { fromBuffer, toBuffer, type Bytes } from "./bytes.ts";
import type { Frame, FrameOf } from "./frames.ts";
import {
  OAUTH_MEMBERS,
  swapInAddress,
  swapInCommand,
  swapInHeader,
  swapInText,
  UNFINISHED,
  type Swap,
} from "./secrets.ts";
import { replaceCutShort, SHORTEST_SOUGHT, spellingsOf, startAcross } from "./spellings.ts";

export { secretsIn } from "./secrets.ts";

/** What stands for a secret. Equal secrets get equal numbers. */
export const PLACEHOLDER = /REDACTED-\d+/;

/** Placeholders, variables in scripts and fixtures, and the tokens that our own probes invent. */
const HARMLESS = /^(REDACTED-\d+$|\$\{?[A-Z_]+\}?$|\{\{.*\}\}$|mcp-witness-)/;

/** A shorter value is replaced only where it stands as a secret: it may also be an ordinary word. */
const SHORTEST = { given: SHORTEST_SOUGHT, seen: 8, cookie: 16 };
/** Cookies and proofs can change with every request, so only the latest are searched for. */
const MOST_SEEN = 512;
/** How far back from the end of a frame the start of a secret is looked for. */
const LONGEST_SECRET = 16_384;

type StreamFrame = FrameOf<"data" | "stdin" | "stdout" | "stderr">;

/** Replaces the secrets that it is given, and those that it meets, wherever they appear. */
export class Redactor {
  readonly #placeholders = new Map<string, string>();
  /** Each spelling to search for, with its placeholder; longest first. */
  #spellings: [spelling: string, placeholder: string][] = [];
  readonly #seen = new Set<string>();
  /** The ends of frames that may be the start of a secret, by channel and kind. */
  readonly #held = new Map<string, StreamFrame>();

  constructor(secrets: Iterable<string> = []) {
    for (const secret of secrets) {
      if (secret.length >= SHORTEST.given) this.#searchFor(secret, this.#placeholder(secret));
    }
  }

  text(text: string): string {
    return this.#known(swapInText(text, this.#swap));
  }

  url(url: string): string {
    return this.#known(swapInAddress(url, this.#swap));
  }

  headers(headers: readonly Header[]): Header[] {
    return headers
      .map((header): Header => [header[0], this.#inHeader(header)])
      .map(([name, value]) => [name, this.text(value)]);
  }

  /** A deep copy of JSON data, such as a report. */
  value<T>(json: T): T {
    // The first walk learns, so that a secret is also replaced ahead of the place that reveals it.
    this.#walk(json, "", new Map());
    return this.#walk(json, "", new Map()) as T;
  }

  /**
   * The frames to write for this one. Where a frame ends in what may be the start of a secret,
   * that end is kept for the next frame of its stream.
   */
  frame(frame: Frame): Frame[] {
    switch (frame.kind) {
      case "request": {
        const url = this.url(frame.url);
        const form = mediaType(frame.headers) === "application/x-www-form-urlencoded";
        const headers = this.headers(frame.headers);
        const body = this.#bytes(frame, (text) => this.text(form ? this.url(text) : text));
        return [{ ...frame, url, headers, ...body }];
      }
      case "response":
        return [{ ...frame, headers: this.headers(frame.headers) }];
      case "spawn":
        return [{ ...frame, command: this.#command(frame.command) }];
      case "end": {
        const error = frame.error === undefined ? {} : { error: this.text(frame.error) };
        return [...this.#release(frame.channel, "data"), { ...frame, ...error }];
      }
      case "eof":
        return [...this.#release(frame.channel, "stdin"), frame];
      case "exit":
        return [...this.#release(frame.channel, "stdin", "stdout", "stderr"), frame];
      default:
        return this.#piece(frame);
    }
  }

  /** What is still kept back. Call it after the last frame. */
  flush(): Frame[] {
    return [...this.#held.values()].flatMap(({ channel, kind }) => this.#release(channel, kind));
  }

  #piece(frame: StreamFrame): Frame[] {
    const { at, channel, kind } = frame;
    const key = `${channel} ${kind}`;
    const held = this.#held.get(key);
    if (!held && frame.text?.endsWith("\n") && !frame.text.includes("_")) {
      return [{ ...frame, text: this.text(frame.text) }];
    }
    const own = toBuffer(frame);
    if (!own) return [...this.#release(channel, kind), frame];
    const before = held && toBuffer(held);
    const bytes = before ? Buffer.concat([before, own]) : own;
    const cut = this.#safeLength(bytes.toString("latin1"));
    if (cut === bytes.length) this.#held.delete(key);
    else this.#held.set(key, { at, channel, kind, ...fromBuffer(bytes.subarray(cut)) });
    if (cut === 0 && bytes.length > 0) return [];
    return [{ at, channel, kind, ...this.#bytes(fromBuffer(bytes.subarray(0, cut))) }];
  }

  /** How much of a stream's text can be written without cutting a secret in two. */
  #safeLength(text: string): number {
    const from = Math.max(0, text.length - LONGEST_SECRET);
    const unfinished = text.slice(from).search(UNFINISHED);
    let cut = unfinished === -1 ? text.length : from + unfinished;
    const starts = [...this.#spellings.map(([spelling]) => spelling), ...MEMBER_NAMES];
    for (let earlier = Infinity; cut < earlier;) {
      earlier = cut;
      for (const start of starts) cut = startAcross(text, cut, start);
    }
    return cut;
  }

  #release(channel: number, ...kinds: StreamFrame["kind"][]): Frame[] {
    return kinds.flatMap((kind) => {
      const held = this.#held.get(`${channel} ${kind}`);
      this.#held.delete(`${channel} ${kind}`);
      return held ? [{ ...held, ...this.#bytes(held) }] : [];
    });
  }

  #bytes({ text, base64 }: Bytes, redact = (text: string) => this.text(text)): Bytes {
    if (text !== undefined) return { text: redact(text) };
    if (base64 === undefined) return {};
    const latin1 = redact(Buffer.from(base64, "base64").toString("latin1"));
    return { base64: Buffer.from(latin1, "latin1").toString("base64") };
  }

  /** `copies` spares the work on an exchange that many results share. */
  #walk(value: unknown, key: string, copies: Map<object, object>): unknown {
    if (typeof value === "string") {
      if (OAUTH_MEMBERS.includes(key)) return this.#swap(value);
      const form = key === "body" && /(^|&)grant_type=/.test(value);
      return this.text(key === "url" || form ? this.url(value) : value);
    }
    if (Array.isArray(value)) {
      if (key === "headers" && value.every(isHeader)) return this.headers(value);
      if (key === "alsoAtFault") return value;
      if (key === "command" && value.every(isString)) return this.#command(value);
      return value.map((item) => this.#walk(item, "", copies));
    }
    if (typeof value !== "object" || value === null) return value;
    const known = copies.get(value);
    if (known) return known;
    const copy: Record<string, unknown> = { ...value };
    for (const [k, v] of Object.entries(copy))
      if (!isOurWord(k, v)) copy[k] = this.#walk(v, k, copies);
    copies.set(value, copy);
    return copy;
  }

  #command(command: string[]): string[] {
    return swapInCommand(command, this.#swap).map((word) => this.text(word));
  }

  #inHeader(header: Header): string {
    const [name, value] = header;
    if (/^mcp-/i.test(name)) {
      // These repeat the body, and must still agree with it: both change, or neither.
      if (value.length >= SHORTEST.seen && !value.startsWith("=?"))
        swapInHeader(header, this.#swap);
      return value;
    }
    const shortest = /cookie$/i.test(name) ? SHORTEST.cookie : SHORTEST.seen;
    return swapInHeader(header, (secret) => this.#meet(secret, shortest));
  }

  readonly #swap: Swap = (secret) => this.#meet(secret, SHORTEST.seen);

  #meet(secret: string, shortest: number): string {
    if (HARMLESS.test(secret)) return secret;
    const searched = this.#spellings.find(([spelling]) => spelling === secret);
    if (searched) return searched[1];
    const placeholder = this.#placeholder(secret);
    if (secret.length < shortest) return placeholder;
    this.#searchFor(secret, placeholder);
    const [oldest] = this.#seen.add(placeholder);
    if (oldest && this.#seen.size > MOST_SEEN) {
      this.#seen.delete(oldest);
      this.#spellings = this.#spellings.filter(([, other]) => other !== oldest);
    }
    return placeholder;
  }

  #placeholder(secret: string): string {
    const placeholder = this.#placeholders.get(secret) ?? `REDACTED-${this.#placeholders.size + 1}`;
    this.#placeholders.set(secret, placeholder);
    return placeholder;
  }

  #searchFor(secret: string, placeholder: string): void {
    for (const spelling of spellingsOf(secret)) this.#spellings.push([spelling, placeholder]);
    this.#spellings.sort(([a], [b]) => b.length - a.length);
  }

  #known(text: string): string {
    let result = text;
    for (const [spelling, placeholder] of this.#spellings) {
      if (result.includes(spelling)) result = result.replaceAll(spelling, placeholder);
    }
    for (const [spelling, placeholder] of this.#spellings) {
      result = replaceCutShort(result, spelling, placeholder);
    }
    return result;
  }
}

/** A whole capture's frames. A secret is also replaced ahead of the frame that reveals it. */
export function redactFrames(frames: readonly Frame[], redactor = new Redactor()): Frame[] {
  const pass = () => [...frames.flatMap((frame) => redactor.frame(frame)), ...redactor.flush()];
  pass();
  return pass();
}

const MEMBER_NAMES = OAUTH_MEMBERS.map((name) => `"${name}"`);

/** A password that happens to be "server" must not turn a report's `party` into a placeholder. */
function isOurWord(key: string, value: unknown): boolean {
  if (typeof value !== "string") return false;
  if (key === "check") return /^[a-z-]+\/[\w./-]+$/.test(value);
  return OUR_KEYS.has(key) && /^([a-z-]{1,20}|MUST|SHOULD|MAY|\d{4}-[\d:.TZ-]+)$/.test(value);
}

const OUR_KEYS = new Set([
  ...["verdict", "party", "kind", "transport", "ending", "level", "revision", "startedAt"],
  ...["command", "source", "observed", "event", "via", "fate"],
]);

const isString = (value: unknown) => typeof value === "string";
const isHeader = (value: unknown): value is Header =>
  Array.isArray(value) && value.length === 2 && value.every(isString);
