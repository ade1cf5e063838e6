// Files for the readers of captures, and what they read, in a form that is easy to compare.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { toBuffer } from "../../src/capture/bytes.ts";
import { readCapture } from "../../src/capture/open.ts";
import { scratch } from "./command.js";

export function fileOf(content, name = "traffic") {
  const path = join(scratch(), name);
  writeFileSync(path, content);
  return path;
}

export const read = (content) => readCapture(fileOf(content));

export const jsonLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");

export const joined = (frames, kind) =>
  Buffer.concat(frames.filter((frame) => frame.kind === kind).map(toBuffer));

/** Each HTTP exchange as `{ method, url, headers, sent, status, answerHeaders, body, how }`. */
export function exchangesIn({ frames }) {
  return frames
    .filter(({ kind }) => kind === "request")
    .map(({ channel, method, url, headers, text }) => {
      const own = frames.filter((frame) => frame.channel === channel);
      const { status, headers: answerHeaders } = own.find(({ kind }) => kind === "response") ?? {};
      const body = joined(own, "data").toString();
      return { method, url, headers, sent: text, status, answerHeaders, body, how: own.at(-1).how };
    });
}
