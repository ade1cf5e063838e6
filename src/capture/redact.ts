import { unescape } from "node:querystring";
import { memo } from "../memo.ts";
import { PLACEHOLDER } from "../placeholders.ts";
import { mediaType, sameName, type Header } from "../wire/headers.ts";
import { parseJson } from "../wire/json.ts";
import { decodeValue, toBase64Form } from "../wire/mirrored.ts";
import { toBuffer, type Bytes } from "./bytes.ts";
import type { Frame, FrameOf } from "./frames.ts";
import { rewriteJson } from "./secrets/json-text.ts";
import { KnownSecrets, type TextKind } from "./secrets/known.ts";
import {
  holdsGrant,
  isSecretMember,
  isWorthALook,
  mayHoldSecret,
  swapInAddress,
  swapInCommand,
  swapInHeader,
  swapInText,
  type Swap,
} from "./secrets/places.ts";
import { inUrl, secretsOf, type Access } from "./secrets/policy.ts";
import { HeldPieces } from "./secrets/streams.ts";
import {
  isFixedHeader,
  isNumber,
  isProtocolHeader,
  isProtocolMember,
  isProtocolNumber,
  isWordLike,
} from "./secrets/words.ts";

/** Placeholders, variables in scripts and fixtures, and the tokens that our own probes invent. */
const HARMLESS = new RegExp(
  String.raw`^((${PLACEHOLDER.source})$|\$\{?[A-Z_]+\}?$|\{\{.*\}\}$|mcp-witness-)`,
);

/** A shorter value is replaced only where it stands as a secret: it may also be an ordinary word. */
const SHORTEST_SEEN = { secret: 8, cookie: 16 };

/** Members of a report that hold our own words, and nothing of a peer's or the user's. */
const OUR_MEMBERS = new Set(
  `check title fix clause verdict party alsoAtFault kind transport ending revision alsoIn startedAt
   command source blind observed event via fate outcome safety unlock`.split(/\s+/),
);

/** Knows what the user gave us to reach these servers. Every command gets its redactor here. */
export function redactorFor(...given: (Access | undefined)[]): Redactor {
  const accesses = given.filter((access) => access !== undefined);
  const secrets = accesses.flatMap(secretsOf).map(({ value }) => value);
  return new Redactor(secrets, () => accesses.flatMap(({ login }) => login?.secrets ?? []));
}

/**
 * For data that the user asked for, such as a tool's result. It loses only what is surely a secret
 * of the user's: a token that the tool hands out stays, and so does a setting like `eu-west-1`.
 */
export function withoutOwnSecrets<T>(data: T, access: Access): T {
  const sure = secretsOf(access).flatMap(({ value, doubtful }) => (doubtful ? [] : value));
  const known = new KnownSecrets();
  for (const secret of [...sure, ...(access.login?.secrets ?? [])]) known.add(secret, "given");
  const json = JSON.stringify(data);
  if (json === undefined || !known.mayBeIn(json)) return data;
  const hidden = rewriteJson(json, ({ kind, text, member }) => {
    const result = known.hide(text, kind === "name" ? "protocol" : contextOf(member));
    return kind === "number" && !isNumber(result) ? text : result;
  });
  return JSON.parse(hidden) as T;
}

const isPlainUrl = memo(
  (url) => inUrl(url).length === 0 && !/[?#@]/.test(url) && !PLACEHOLDER.test(url),
);

/** Most requests are messages in which only the headers could show a new secret. */
function isPlainCall({ url, text }: FrameOf<"request">): boolean {
  if (!text?.includes('"jsonrpc"') || mayHoldSecret(text) || PLACEHOLDER.test(text)) return false;
  return isPlainUrl(url);
}

const contextOf = (member: string): TextKind => (isProtocolMember(member) ? "protocol" : "data");

/**
 * Replaces the secrets that it is given, and those that it meets, wherever they appear. JSON keeps
 * its structure and its types.
 */
export class Redactor {
  readonly #known = new KnownSecrets();
  readonly #pieces = new HeldPieces((bytes, kind) =>
    rewriteBytes(bytes, (text) => this.#text(text, kind === "stderr" ? "log" : "data")),
  );
  /** An HTTP+SSE server has named the URL to post to. What is in that URL is no key. */
  #sawEndpointEvent = false;

  /** `renewed` gives the secrets that may come into being later. */
  constructor(
    secrets: Iterable<string> = [],
    private readonly renewed: () => Iterable<string> = () => [],
  ) {
    for (const secret of secrets) this.#known.add(secret, "given");
  }

  text(text: string): string {
    this.#renew();
    return this.#text(text, "data");
  }

  url(url: string): string {
    this.#renew();
    this.#known.reserve(url);
    const swapped = swapInAddress(url, this.#swap);
    const origin = /^[a-z]+:\/\/[^/?#]*/i.exec(swapped)?.[0] ?? "";
    const rest = swapped.slice(origin.length);
    return this.#known.hide(origin, "protocol") + this.#known.hide(rest, "data");
  }

  headers(headers: readonly Header[]): Header[] {
    this.#renew();
    return headers
      .map((header): Header => [header[0], this.#swapInHeader(header)])
      .map(([name, value]) => [name, this.#hideInHeader(name, value)]);
  }

  /** A deep copy of JSON data, such as a report. */
  value<T>(json: T): T {
    this.#renew();
    // The first walk learns, so that a secret is also replaced ahead of the place that reveals it.
    this.#walk(json, "", new Map());
    return this.#walk(json, "", new Map()) as T;
  }

  /** The same error, with its message and its next step redacted. */
  error<T>(error: T): T {
    if (!(error instanceof Error)) return error;
    const texts = error as unknown as Record<string, unknown>;
    for (const name of ["message", "next", "stack"]) {
      if (typeof texts[name] === "string") texts[name] = this.text(texts[name]);
    }
    return error;
  }

  /** Notes the secrets in a frame that is not written, so that a report on it is free of them. */
  learn(frame: Frame): void {
    if (frame.kind === "response") this.#learnHeaders(frame.headers);
    else if (frame.kind === "request" && isPlainCall(frame)) this.#learnHeaders(frame.headers);
    else if (frame.kind === "request" || frame.kind === "spawn") {
      this.#head(frame);
    } else if ("text" in frame && frame.text !== undefined) {
      this.#noteEndpoint(frame.text);
      if (mayHoldSecret(frame.text)) this.#text(frame.text, "data");
    }
  }

  /** The frames to write for this one. An unfinished line is kept until its stream finishes it. */
  frame(frame: Frame): Frame[] {
    this.#renew();
    switch (frame.kind) {
      case "response":
        this.#pieces.began(frame);
        return [this.#head(frame)];
      case "request":
      case "spawn":
        return [this.#head(frame)];
      case "end": {
        const error = frame.error === undefined ? {} : { error: this.text(frame.error) };
        return [...this.#pieces.release(frame.channel, "data"), { ...frame, ...error }];
      }
      case "eof":
        return [...this.#pieces.release(frame.channel, "stdin"), frame];
      case "exit":
        return [...this.#pieces.release(frame.channel, "stdin", "stdout", "stderr"), frame];
      default:
        return this.#pieces.push(frame);
    }
  }

  /** What is still kept back. Call it after the last frame. */
  flush(): Frame[] {
    return this.#pieces.releaseAll();
  }

  #renew(): void {
    for (const secret of this.renewed()) this.#known.add(secret, "given");
  }

  #learnHeaders(headers: readonly Header[]): void {
    if (headers.some(isWorthALook)) this.headers(headers.filter(isWorthALook));
  }

  #head(frame: FrameOf<"request" | "response" | "spawn">): Frame {
    if (frame.kind === "response") return { ...frame, headers: this.headers(frame.headers) };
    if (frame.kind === "spawn") return { ...frame, command: this.#command(frame.command) };
    const isRpc = frame.text?.includes('"jsonrpc"') ?? false;
    const opensStream = frame.headers.some(([, value]) => value === "text/event-stream");
    // An MCP request's URL is what the user gave the client, unless the server named it itself.
    if (isRpc ? !this.#sawEndpointEvent : opensStream) {
      for (const { value, doubtful } of inUrl(frame.url)) if (!doubtful) this.#meet(value);
    }
    const form = mediaType(frame.headers) === "application/x-www-form-urlencoded" && !isRpc;
    const headers = this.headers(frame.headers);
    const url = this.url(frame.url);
    const body = rewriteBytes(frame, (text) =>
      this.#text(form ? swapInAddress(text, this.#swap) : text, "data", !isRpc),
    );
    // The body may have revealed a secret that a header repeats.
    const again = body.text === frame.text ? headers : this.headers(frame.headers);
    return { ...frame, url, headers: withLength(again, frame, body), ...body };
  }

  #noteEndpoint(text: string): void {
    this.#sawEndpointEvent ||= text.includes("endpoint") && /^event: ?endpoint\r?$/m.test(text);
  }

  /** The address in an endpoint event loses what the client's requests to it lose, so they still agree. */
  #inEndpoint(text: string): string {
    return text.replace(/(?<=^data: ?)[^\s"?[{]*\?\S+/gm, (url) => swapInAddress(url, this.#swap));
  }

  /** `inGrant` says that `code` and its like are secrets, whatever stands beside them. */
  #text(written: string, context: TextKind, inGrant = false): string {
    this.#known.reserve(written);
    this.#noteEndpoint(written);
    const text = this.#sawEndpointEvent ? this.#inEndpoint(written) : written;
    const isWhole = /^\s*[[{"]/.test(text);
    const suspect = inGrant || mayHoldSecret(text) || this.#known.mayBeIn(text);
    if (suspect && isWhole && parseJson(text).ok) return this.#json(text, context, inGrant);
    if (!suspect || !/^data:|[\r\n]./.test(text)) return this.#plain(text, context);
    return text.replace(/^(data: ?)?(.+)$/gm, (line, field: string = "", rest: string) => {
      if (/^(event|retry):/.test(line)) return this.#plain(line, "protocol");
      const isJson = /^\s*[[{]/.test(rest) && parseJson(rest).ok;
      return field + (isJson ? this.#json(rest, context) : this.#plain(rest, context));
    });
  }

  #plain(text: string, context: TextKind): string {
    // A description may hold an example such as user:password@host, and that word is no secret.
    const swap: Swap = (secret, encoded) =>
      this.#meet(
        secret,
        encoded,
        /^[a-z_]+$/i.test(secret) && isWordLike(secret) ? Infinity : undefined,
      );
    return this.#known.hide(swapInText(text, swap), context);
  }

  #json(json: string, context: TextKind, inGrant = false): string {
    const isGrant = inGrant || holdsGrant(json);
    return rewriteJson(json, ({ kind, text, member }) => {
      if (kind === "name") return this.#known.hide(text, "protocol");
      if (kind === "number") {
        if (isProtocolNumber(member)) return text;
        const secret = this.#known.hide(text, "data");
        return isNumber(secret) ? secret : text;
      }
      if (text !== "" && isSecretMember(member, isGrant)) return this.#swap(text);
      return this.#string(text, isProtocolMember(member) ? "protocol" : context);
    });
  }

  /** A secret may hold line breaks, as a private key does, or be JSON itself. */
  #string(text: string, context: TextKind): string {
    const whole = this.#known.spelledAs(text) !== undefined || text.includes("\n");
    const hidden = whole && !/^\s*[[{]|^(data|event|id):/.test(text);
    return hidden ? this.#plain(text, context) : this.#text(text, context);
  }

  /** `copies` spares the work on an exchange that many results share. */
  #walk(value: unknown, key: string, copies: Map<object, object>, ours = false): unknown {
    if (typeof value === "string") {
      if (isSecretMember(key)) return this.#swap(value);
      if (key === "url" && !ours) return this.url(value);
      if (key === "stderr") return this.#plain(this.#text(value, "log"), "log");
      const isOurs = ours || OUR_MEMBERS.has(key);
      return this.#string(value, isOurs ? "protocol" : contextOf(key));
    }
    if (Array.isArray(value)) {
      if (key === "headers" && value.every(isHeader)) return this.headers(value);
      if (key === "command" && value.every(isString)) return this.#command(value);
      return value.map((item) => this.#walk(item, key, copies, ours));
    }
    if (typeof value !== "object" || value === null) return value;
    const known = copies.get(value);
    if (known) return known;
    const copy: Record<string, unknown> = { ...value };
    for (const [name, member] of Object.entries(copy)) {
      copy[name] = this.#walk(member, name, copies, key === "clause" || key === "tool");
    }
    copies.set(value, copy);
    return copy;
  }

  #command(command: string[]): string[] {
    return swapInCommand(command, this.#swap).map((word) => this.#string(word, "data"));
  }

  #swapInHeader(header: Header): string {
    const [name, value] = header;
    this.#known.reserve(value);
    if (/^mcp-/i.test(name)) {
      // These repeat the body, and must still agree with it: both change, or neither.
      const plain = decodeValue(value) ?? "";
      if (plain.length >= SHORTEST_SEEN.secret) swapInHeader([name, plain], this.#swap);
      return value;
    }
    const shortest = /cookie$/i.test(name) ? SHORTEST_SEEN.cookie : SHORTEST_SEEN.secret;
    return swapInHeader(header, (secret, encoded) => this.#meet(secret, encoded, shortest));
  }

  #hideInHeader(name: string, value: string): string {
    if (isFixedHeader(name)) return value;
    const decoded = value.startsWith("=?base64?") ? decodeValue(value) : undefined;
    const text = decoded ?? value;
    const hidden = this.#plain(text, isProtocolHeader(name) ? "protocol" : "data");
    if (hidden === text) return value;
    return decoded === undefined ? hidden : toBase64Form(hidden);
  }

  readonly #swap: Swap = (secret, encoded) => this.#meet(secret, encoded);

  #meet(written: string, encoded = false, shortest = SHORTEST_SEEN.secret): string {
    if (HARMLESS.test(written) && !this.#known.spelledAs(written)) return written;
    const plain = encoded ? unescape(written) : written;
    const secret = this.#known.spelledAs(plain) ?? plain;
    if (secret.length >= shortest) this.#known.add(secret, "seen");
    return this.#known.placeholderOf(secret);
  }
}

/** A whole capture's frames. A secret is also replaced ahead of the frame that reveals it. */
export function redactFrames(frames: readonly Frame[], redactor = new Redactor()): Frame[] {
  const pass = () => [...frames.flatMap((frame) => redactor.frame(frame)), ...redactor.flush()];
  pass();
  return pass();
}

function rewriteBytes({ text, base64 }: Bytes, rewrite: (text: string) => string): Bytes {
  if (text !== undefined) return { text: rewrite(text) };
  if (base64 === undefined) return {};
  const latin1 = rewrite(Buffer.from(base64, "base64").toString("latin1"));
  return { base64: Buffer.from(latin1, "latin1").toString("base64") };
}

/** A `Content-Length` that was true of the body stays true. */
function withLength(headers: Header[], before: Bytes, after: Bytes): Header[] {
  if (before.text === after.text && before.base64 === after.base64) return headers;
  const [was, is] = [before, after].map((bytes) => String(toBuffer(bytes)?.length));
  return headers.map(([name, value]) => [
    name,
    sameName(name, "content-length") && value === was ? (is ?? value) : value,
  ]);
}

const isString = (value: unknown) => typeof value === "string";
const isHeader = (value: unknown): value is Header =>
  Array.isArray(value) && value.length === 2 && value.every(isString);
