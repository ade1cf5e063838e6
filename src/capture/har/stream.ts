/** Writes a capture as HAR while it is read, and holds only the exchanges that are still open. */
import { printable } from "../../printable.ts";
import type { CaptureHeader, Frame } from "../frames.ts";
import { entryOf, harHead } from "./write.ts";

/** Entries keep the order in which they began, unless this many wait behind an open stream. */
const MAX_WAITING = 1000;
const PIECE_CHARS = 64 * 1024;

/** Safe to print, and of the same value: the escapes that are added are JSON's own. */
const json = (value: object) => printable(JSON.stringify(value));

/** The text of the file, in pieces. */
export async function* harText(
  header: CaptureHeader,
  batches: AsyncIterable<Frame[]>,
): AsyncGenerator<string> {
  let text = `${json({ log: harHead(header) }).slice(0, -2)},"entries":[`;
  let separator = "\n";
  for await (const frames of channelsOf(batches)) {
    const entry = entryOf(frames, header);
    if (!entry) continue;
    text += separator;
    separator = ",\n";
    for (const piece of entryText(entry)) {
      text += piece;
      if (text.length < PIECE_CHARS) continue;
      yield text;
      text = "";
    }
  }
  yield `${text}\n]}}\n`;
}

/** The frames of each channel, once it has ended. */
async function* channelsOf(batches: AsyncIterable<Frame[]>): AsyncGenerator<Frame[]> {
  const held = new Map<number, Frame[]>();
  const ended = new Set<number>();
  for await (const batch of batches) {
    for (const frame of batch) {
      const frames = held.get(frame.channel);
      if (frames) frames.push(frame);
      else held.set(frame.channel, [frame]);
      // A process's output may still arrive after its exit, so only the file's end closes it.
      if (frame.kind === "end") ended.add(frame.channel);
    }
    const overtakes = ended.size > MAX_WAITING;
    for (const [channel, frames] of held) {
      if (ended.delete(channel)) {
        held.delete(channel);
        yield frames;
      } else if (!overtakes) break;
    }
  }
  yield* held.values();
}

/** A process is one entry however long it ran, so its lists are written an item at a time. */
function* entryText(entry: NonNullable<ReturnType<typeof entryOf>>): Generator<string> {
  if (!("_frames" in entry)) {
    yield json(entry);
    return;
  }
  const { _webSocketMessages, _frames, ...rest } = entry;
  yield json(rest).slice(0, -1);
  for (const [name, items] of Object.entries({ _webSocketMessages, _frames })) {
    yield `,"${name}":[`;
    let separator = "\n";
    for (const item of items) {
      yield separator + json(item);
      separator = ",\n";
    }
    yield "]";
  }
  yield "}";
}
