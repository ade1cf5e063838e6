/** HTTP content codings, which a capture undoes. */
import type { Transform } from "node:stream";
import zlib from "node:zlib";
import { header, type Header } from "../wire/headers.ts";
import { MAX_MESSAGE_BYTES } from "../wire/json.ts";

function codingOf(headers: readonly Header[]): string {
  return header(headers, "content-encoding")?.trim().toLowerCase() || "identity";
}

export function isCoded(headers: readonly Header[]): boolean {
  return codingOf(headers) !== "identity";
}

export function isGzip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x1f && bytes[1] === 0x8b;
}

const ZLIB = ["gzip", "x-gzip", "deflate"];

/** Undefined when the bytes are not in that coding, or grow past the limit of a message. */
export function decoded(bytes: Buffer, headers: readonly Header[]): Buffer | undefined {
  const coding = codingOf(headers);
  const options = { maxOutputLength: MAX_MESSAGE_BYTES };
  try {
    if (ZLIB.includes(coding) || isGzip(bytes)) return zlib.unzipSync(bytes, options);
    if (coding === "br") return zlib.brotliDecompressSync(bytes, options);
  } catch {
    return undefined;
  }
  return coding === "identity" ? bytes : undefined;
}

/** A decoder for a body that is still arriving, if we have one for its coding. */
export function decoderFor(headers: readonly Header[]): Transform | undefined {
  const coding = codingOf(headers);
  if (ZLIB.includes(coding)) return zlib.createUnzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH });
  if (coding === "br") {
    return zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH });
  }
  // Node has it from 22.15.
  const { createZstdDecompress } = zlib as { createZstdDecompress?: () => Transform };
  return coding === "zstd" ? createZstdDecompress?.() : undefined;
}
