/** Reads our own format as a stream. */
import { WitnessError } from "../errors.ts";
import { MIB } from "../files.ts";
import { isObject, type JsonObject } from "../wire/json.ts";
import type { Capture, CaptureHeader, Frame } from "./frames.ts";
import { peek } from "./source.ts";

export const CAPTURE_KIND = "mcp-witness-capture";
const FORMAT = 1;
const MAX_LINE = 400 * MIB;

// These tests repeat `frameSchema`, because loading zod and running it a million times is slow.
type Test = (value: unknown) => boolean;
const string: Test = (value) => typeof value === "string";
const number: Test = (value) => typeof value === "number";
const optional: Test = (value) => value === undefined || typeof value === "string";
const listOf = (test: Test) => (value: unknown) => Array.isArray(value) && value.every(test);
const oneOf =
  (...values: unknown[]): Test =>
  (value) =>
    values.includes(value);
const strings = listOf(string);
const headers: Test = (value) => Array.isArray(value) && value.every(isHeader);
const isHeader = (pair: unknown) =>
  Array.isArray(pair) && pair.length === 2 && string(pair[0]) && string(pair[1]);
const bytes = { text: optional, base64: optional };
const rewrites = listOf((one) => isObject(one) && strings([one.name, one.from, one.to]));
const rewritten: Test = (value) => value === undefined || rewrites(value);

export const isEnding = oneOf("complete", "client-closed", "server-closed", "unsent", "unknown");

const FRAMES = new Map(
  Object.entries<Record<string, Test>>({
    request: { method: string, url: string, httpVersion: optional, headers, rewritten, ...bytes },
    response: { status: number, statusText: optional, headers, rewritten },
    data: bytes,
    end: { how: isEnding, error: optional },
    spawn: { command: strings },
    stdin: bytes,
    stdout: bytes,
    stderr: bytes,
    eof: {},
    exit: {
      code: (value: unknown) => value === null || number(value),
      signal: (value: unknown) => value === null || string(value),
    },
  } satisfies Record<Frame["kind"], Record<string, Test>>).map(([kind, members]) => [
    kind,
    Object.entries<Test>({ at: number, channel: number, ...members }),
  ]),
);

const HEADER = Object.entries<Test>({
  format: oneOf(FORMAT),
  source: oneOf("check", "record", "probe", "har", "text"),
  startedAt: string,
  redacted: oneOf(true, false),
  blind: listOf(oneOf("header-case", "credentials", "headers", "timing")),
  notes: strings,
});

function flawAmong(value: JsonObject, members: [string, Test][]): string | undefined {
  for (const [name, test] of members) {
    if (!test(value[name])) return `"${name}" is ${name in value ? "not valid" : "missing"}`;
  }
  return undefined;
}

/** Why a value is no frame, if it is none. */
export function frameFlaw(value: unknown): string | undefined {
  if (!isObject(value)) return "it is not a JSON object";
  const members = typeof value.kind === "string" && FRAMES.get(value.kind);
  return members ? flawAmong(value, members) : '"kind" names no kind of frame';
}

export function isCaptureHeader(value: unknown): value is CaptureHeader {
  return isObject(value) && value.kind === CAPTURE_KIND && !flawAmong(value, HEADER);
}

class Reader {
  header: CaptureHeader | undefined;
  readonly warnings: string[] = [];
  #line = 0;
  /** A line that is not JSON. It is a cut if nothing follows it, and damage otherwise. */
  #unreadable: number | undefined;
  /** Captures that were joined with `cat` each count time and channels from their own start. */
  #shift = { at: 0, channel: 0 };
  #last = { at: 0, channel: 0 };

  constructor(private readonly path: string) {}

  async *batches(text: AsyncIterable<string>): AsyncGenerator<Frame[]> {
    let rest = "";
    for await (const piece of text) {
      const lines = piece.split("\n");
      if (rest.length + piece.length > MAX_LINE) {
        throw this.#damaged(this.#line + 1, `it is longer than the limit of ${MAX_LINE / MIB} MiB`);
      }
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? "";
      if (lines.length > 0) yield this.#frames(lines);
    }
    const last = this.#frames([rest]);
    if (this.#unreadable !== undefined) {
      if (!this.header) throw this.#damaged(this.#unreadable, "the header is cut off");
      this.warnings.push(
        `${this.path} is cut off in line ${this.#unreadable}, and was read up to there.`,
      );
    }
    yield last;
  }

  #frames(lines: string[]): Frame[] {
    const frames: Frame[] = [];
    for (const line of lines) {
      this.#line++;
      const text = line.trim();
      if (text === "") continue;
      if (this.#unreadable !== undefined) throw this.#damaged(this.#unreadable, "it is not JSON");
      let value: unknown;
      try {
        value = JSON.parse(text);
      } catch {
        this.#unreadable = this.#line;
        continue;
      }
      if (isObject(value) && value.kind === CAPTURE_KIND) this.#begin(value);
      else frames.push(this.#frame(value));
    }
    return frames;
  }

  #frame(value: unknown): Frame {
    const flaw = this.header ? frameFlaw(value) : "the header must come first";
    if (flaw) throw this.#damaged(this.#line, flaw);
    const frame = value as Frame;
    this.#last.at = frame.at += this.#shift.at;
    frame.channel += this.#shift.channel;
    if (frame.channel > this.#last.channel) this.#last.channel = frame.channel;
    return frame;
  }

  #begin(header: JsonObject): void {
    if (typeof header.format === "number" && header.format > FORMAT) {
      throw new WitnessError(
        `${this.path} is a capture of format ${header.format}, and this version reads format ${FORMAT}.`,
        "Update mcp-witness.",
      );
    }
    if (!isCaptureHeader(header)) throw this.#damaged(this.#line, flawAmong(header, HEADER) ?? "");
    if (this.header) this.#shift = { at: this.#last.at, channel: this.#last.channel + 1 };
    else this.header = header;
  }

  #damaged(line: number, cause: string): WitnessError {
    return new WitnessError(
      `${this.path}, line ${line}: ${cause}.`,
      "A capture is a header and then one JSON frame a line. Mend or remove that line, or record again.",
    );
  }
}

export async function readJsonLines(path: string, text: AsyncIterable<string>): Promise<Capture> {
  const reader = new Reader(path);
  const [, frames] = await peek(reader.batches(text), () => reader.header !== undefined);
  if (!reader.header) throw new Error(`${path} was taken for a capture, and has no header`);
  return { header: reader.header, frames, warnings: reader.warnings };
}
