import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { codeOf, fileError, WitnessError } from "./errors.ts";

export const MIB = 1024 * 1024;

export type TextEncoding = "utf-8" | "utf-16le" | "utf-16be";

/** Windows tools write UTF-16, not always with a byte order mark. Our formats all start in ASCII. */
export function encodingOf(head: Uint8Array): TextEncoding {
  const [first, second] = head;
  if ((first === 0xff && second === 0xfe) || (first !== 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second !== 0)) return "utf-16be";
  return "utf-8";
}

/** Decodes a file's bytes as people save them, without the byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

export function readBytes(path: string, limit = 64 * MIB): Buffer {
  try {
    if (statSync(path).size <= limit) return readFileSync(path);
  } catch (error) {
    throw fileError("read", path, error);
  }
  throw new WitnessError(
    `${path} is larger than the limit of ${limit / MIB} MiB.`,
    "Check that it is the right file, or split it.",
  );
}

export function readText(path: string, limit?: number): string {
  return decodeText(readBytes(path, limit));
}

/** Replaces a file in one step, so that a reader or a kill never meets half of it. */
export function writeAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    // A rename would replace /dev/stdout or a pipe instead of writing to it.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
      writeFileSync(path, content);
      return;
    }
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(draft, content, { mode });
    try {
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch (error) {
    throw fileError("write", path, error);
  }
}

/** The same for text that comes in pieces. An error of their source is passed on as it is. */
export async function streamAtomically(
  path: string,
  pieces: Iterable<string> | AsyncIterable<string>,
  mode?: number,
): Promise<void> {
  const draft = `${path}.${process.pid}.tmp`;
  try {
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
      return await writeFile(path, pieces);
    }
    mkdirSync(dirname(path), { recursive: true });
    try {
      await writeFile(draft, pieces, { mode });
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch (error) {
    throw error instanceof WitnessError || !codeOf(error) ? error : fileError("write", path, error);
  }
}
