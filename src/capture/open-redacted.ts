/** Opens a capture as a stream of frames without their secrets. */
import { statSync } from "node:fs";
import { Readable } from "node:stream";
import type { Frame } from "./frames.ts";
import { openCapture, type Capture } from "./open.ts";
import { Redactor } from "./redact.ts";

/**
 * A secret is also replaced ahead of the frame that reveals it, so the file is read twice. What
 * cannot be read twice, such as a pipe, is kept in memory.
 */
export async function openRedacted(path: string, redactor = new Redactor()): Promise<Capture> {
  const first = await openCapture(path);
  if (first.header.redacted) return first;
  const isFile = path !== "-" && statSync(path).isFile();
  const isStreamed = isFile && !["har", "text"].includes(first.header.source);
  const kept: Frame[][] = [];
  for await (const batch of first.frames) {
    for (const frame of batch) redactor.frame(frame);
    if (!isStreamed) kept.push(batch);
  }
  redactor.flush();

  const again: AsyncIterable<Frame[]> = isStreamed
    ? (await openCapture(path)).frames
    : Readable.from(kept);
  async function* frames() {
    for await (const batch of again) yield batch.flatMap((frame) => redactor.frame(frame));
    yield redactor.flush();
  }
  const header = { ...redactor.value(first.header), redacted: true };
  return { header, frames: frames(), warnings: first.warnings };
}
