/** A file's text as a stream, however it was compressed or encoded. */
import { createReadStream } from "node:fs";
import { pipeline } from "node:stream";
import { StringDecoder } from "node:string_decoder";
import { constants, createUnzip } from "node:zlib";
import { codeOf, fileError, messageOf, WitnessError } from "../errors.ts";
import { encodingOf } from "../files.ts";
import { isGzip } from "./codings.ts";

const CHUNK_BYTES = 64 * 1024;

/** Reads until `enough` is true of what it has. Returns that, and the stream with it put back. */
export async function peek<T>(
  stream: AsyncIterable<T>,
  enough: (head: T[]) => boolean,
): Promise<[T[], AsyncIterable<T>]> {
  const iterator = stream[Symbol.asyncIterator]();
  const head: T[] = [];
  while (!enough(head)) {
    const next = await iterator.next();
    if (next.done) break;
    head.push(next.value);
  }
  async function* whole() {
    try {
      yield* head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    } finally {
      await iterator.return?.();
    }
  }
  return [head, whole()];
}

async function withStart(stream: AsyncIterable<Buffer>): Promise<[Buffer, AsyncIterable<Buffer>]> {
  const [head, whole] = await peek(stream, (pieces) => Buffer.concat(pieces).length >= 2);
  return [Buffer.concat(head), whole];
}

const isZlib = ([first, second = 0]: Buffer) =>
  first === 0x78 && [0x01, 0x9c, 0xda].includes(second);

async function bytesOf(path: string): Promise<AsyncIterable<Buffer>> {
  const file =
    path === "-" ? process.stdin : createReadStream(path, { highWaterMark: CHUNK_BYTES });
  const [start, bytes] = await withStart(file);
  if (!isGzip(start) && !isZlib(start)) return bytes;
  // A compressed file that is cut off still gives what it has. Errors reach whoever reads.
  const unzip = createUnzip({ finishFlush: constants.Z_SYNC_FLUSH, chunkSize: CHUNK_BYTES });
  return pipeline(bytes, unzip, () => {});
}

/** The path `-` is the standard input. */
export async function* textOf(path: string): AsyncGenerator<string> {
  try {
    const [start, bytes] = await withStart(await bytesOf(path));
    const encoding = encodingOf(start);
    if (encoding === "utf-8") {
      const decoder = new StringDecoder();
      for await (const piece of bytes) yield decoder.write(piece);
      yield decoder.end();
    } else {
      const decoder = new TextDecoder(encoding);
      for await (const piece of bytes) yield decoder.decode(piece, { stream: true });
    }
  } catch (error) {
    if (!codeOf(error)?.startsWith("Z_")) throw fileError("read", path, error);
    throw new WitnessError(
      `${path} is compressed, and damaged: ${messageOf(error)}.`,
      "Get the file again, or decompress what is left of it with gunzip.",
    );
  }
}
