/** Tells a pasted body from the text around it. People shorten and reformat what they paste. */
import { MEDIA } from "../../spec/names.ts";
import { header, isChunked, mediaType, type Header } from "../../wire/headers.ts";
import { parseJson, scanNesting } from "../../wire/json.ts";

const EVENT_LINE = /^((event|data|id|retry)?:|$)/;
const CHUNK_SIZE = /^[\da-f]+(;.*)?$/i;

/** Undefined when the text does not show the body whole. */
export function bodyIn(pasted: string[], headers: Header[]): string | undefined {
  const length = header(headers, "content-length");
  if (length === "0") return "";
  const first = pasted.findIndex((line) => line.trim() !== "");
  if (first === -1) return undefined;
  const chunked = isChunked(headers) && CHUNK_SIZE.test(pasted[first] ?? "");
  const text = chunked ? unchunk(pasted.slice(first)) : pasted.slice(first).join("\n");
  if (text === "") return "";
  const lines = text.split("\n");
  if (mediaType(headers) === MEDIA.sse || /^(event|data):/.test(text))
    return eventsIn(lines.map((line) => line.trimEnd()));
  const json = jsonIn(lines);
  if (json !== undefined) return json;
  // What is not JSON counts only when its length shows that the peer, not the paste, made it so.
  const candidates = [lines[0] ?? "", text.trimEnd(), `${text.trimEnd()}\n`];
  return chunked ? text : candidates.find((body) => String(Buffer.byteLength(body)) === length);
}

function jsonIn(lines: string[]): string | undefined {
  if (!/^\s*[[{]/.test(lines[0] ?? "")) return undefined;
  let depth = 0;
  const last = lines.findIndex((line) => (depth = scanNesting(line, depth).depth) <= 0);
  const whole = lines.slice(0, last + 1).join("\n");
  // A prompt, or the mark that zsh prints, follows a body that has no final newline.
  const withoutPrompt = whole.slice(
    0,
    Math.max(whole.lastIndexOf("}"), whole.lastIndexOf("]")) + 1,
  );
  return [whole, withoutPrompt].find((text) => parseJson(text).ok);
}

function eventsIn(lines: string[]): string | undefined {
  const end = lines.findIndex((line) => !EVENT_LINE.test(line));
  const events = lines
    .slice(0, end === -1 ? undefined : end)
    .join("\n")
    .trimEnd()
    .split(/\n\n+/);
  const whole = events.filter((event) => event !== "" && !isShortened(event));
  return whole.length > 0 ? `${whole.join("\n\n")}\n\n` : undefined;
}

function isShortened(event: string): boolean {
  const data = [...event.matchAll(/^data: ?(.*)$/gm)].map(([, line]) => line).join("\n");
  return /^\s*(\{|\.{3}|…)/.test(data) && !parseJson(data).ok;
}

/** Pasting changes line ends, so a chunk is taken to end at the line that uses up its size. */
function unchunk(lines: string[]): string {
  let body = "";
  for (let at = 0; CHUNK_SIZE.test(lines[at] ?? "");) {
    const size = parseInt(lines[at++] ?? "", 16);
    if (size === 0) break;
    const chunk: string[] = [];
    for (let bytes = -1; at < lines.length && bytes < size; at++) {
      const line = lines[at] ?? "";
      // Each line break in the chunk may have been two bytes.
      if (bytes + chunk.length - 1 >= size && CHUNK_SIZE.test(line)) break;
      chunk.push(line);
      bytes += Buffer.byteLength(line) + 1;
    }
    body += chunk.join("\n");
  }
  return body;
}
