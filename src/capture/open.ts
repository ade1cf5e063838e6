import { Readable } from "node:stream";
import { WitnessError } from "../errors.ts";
import { MIB } from "../files.ts";
import type { Capture, Frame } from "./frames.ts";
import { CAPTURE_KIND, readJsonLines } from "./jsonl.ts";
import { peek, textOf } from "./source.ts";

/** HAR and pasted text are read whole. Our own captures are streamed, and have no limit. */
export const MAX_WHOLE_BYTES = 400 * MIB;

export type { Capture };

export interface WholeCapture extends Omit<Capture, "frames"> {
  frames: Frame[];
}

const SNIFFED = 4096;
/** No brace comes before the kind, for our own HAR files hold the header too, further in. */
const CAPTURE_HEADER = new RegExp(`^\\{[^{]*"kind":\\s*"${CAPTURE_KIND}"`);

export const WHAT_WE_READ =
  "Give a capture from `mcp-witness record`, a HAR file, raw HTTP text or the output of `curl -v`.";

/**
 * Opens a capture, a HAR file, raw HTTP text or the output of `curl -v`, whatever its name. The
 * frames are as the file has them, secrets included. The path `-` is the standard input.
 */
export async function openCapture(path: string): Promise<Capture> {
  const [head, text] = await peek(textOf(path), (pieces) => pieces.join("").length >= SNIFFED);
  const start = head.join("").trimStart();
  const [firstLine = ""] = start.split("\n", 1);
  if (CAPTURE_HEADER.test(firstLine) && /\}\r\{/.test(firstLine)) {
    throw new WitnessError(
      `${path} is a capture whose lines end in a carriage return alone.`,
      "Save it with LF or CRLF line endings.",
    );
  }
  if (CAPTURE_HEADER.test(firstLine)) return readJsonLines(path, text);
  refuseOthers(path, start);
  const whole = await gather(path, text);
  const { frames, ...rest } = /^(\{|\[\s*[{\]])/.test(start)
    ? (await import("./har/read.ts")).readHar(path, whole)
    : (await import("./text/read.ts")).readPasted(path, whole);
  return { ...rest, frames: Readable.from([frames]) };
}

/** The same, with every frame in memory. */
export async function readCapture(path: string): Promise<WholeCapture> {
  const { frames: batches, ...rest } = await openCapture(path);
  const frames: Frame[] = [];
  for await (const batch of batches) for (const frame of batch) frames.push(frame);
  return { ...rest, frames };
}

function refuseOthers(path: string, start: string): void {
  if (start === "") throw new WitnessError(`${path} is empty.`, WHAT_WE_READ);
  if (start.startsWith("PK\x03\x04")) {
    throw new WitnessError(`${path} is a ZIP archive.`, "Unpack it, and give the HAR file in it.");
  }
  if (start.slice(0, 64).includes("\0")) {
    throw new WitnessError(`${path} is binary, not text.`, WHAT_WE_READ);
  }
  if (CAPTURE_HEADER.test(start)) {
    throw new WitnessError(
      `${path} is a capture that has been reformatted over several lines.`,
      "Put each frame back on one line: jq -c . FILE",
    );
  }
  if (start.startsWith("[") && CAPTURE_HEADER.test(start.slice(1).trimStart())) {
    throw new WitnessError(
      `${path} is a capture that has been turned into a JSON array.`,
      "Put each frame back on one line: jq -c '.[]' FILE",
    );
  }
  if (/^[^{[].*\n\s*\{\s*"(log"|kind":\s*"mcp-witness)/.test(start)) {
    throw new WitnessError(
      `${path}, line 1: other text, such as a code fence, stands before the JSON.`,
      "Remove all that is not part of the capture or the HAR file.",
    );
  }
  if (/^\{"at":[\d.]+,"channel":/.test(start)) {
    throw new WitnessError(
      `${path}, line 1: the capture's header is missing.`,
      "Put back the first line of the file that these frames came from.",
    );
  }
}

async function gather(path: string, text: AsyncIterable<string>): Promise<string> {
  let whole = "";
  for await (const piece of text) {
    whole += piece;
    if (whole.length <= MAX_WHOLE_BYTES) continue;
    throw new WitnessError(
      `${path} is larger than the limit of ${MAX_WHOLE_BYTES / MIB} MiB for HAR and text.`,
      "Export only the requests to the MCP server, or use `mcp-witness record`, whose captures have no limit.",
    );
  }
  return whole.replace(/^\uFEFF/, "");
}
