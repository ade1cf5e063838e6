import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { frameSchema } from "../../src/capture/frames.ts";
import { frameFlaw } from "../../src/capture/jsonl.ts";
import { readCapture } from "../../src/capture/open.ts";
import { captureHeader, CaptureWriter } from "../../src/capture/writer.ts";
import { WitnessError } from "../../src/errors.ts";
import { jsonLines, read } from "../support/captures.js";
import { scratch } from "../support/command.js";

const header = captureHeader("record", { startedAt: "2026-01-01T00:00:00.000Z" });
const frames = [
  { kind: "spawn", command: ["server"] },
  { kind: "stdin", text: '{"say":"é😀"}\n' },
  { kind: "stdout", base64: "/wo=" },
  { kind: "eof" },
  { kind: "exit", code: 0, signal: null },
  { kind: "request", method: "GET", url: "http://h/", headers: [["A", "b"]], text: "" },
  { kind: "response", status: 200, headers: [] },
  { kind: "end", how: "complete" },
].map((frame, at) => ({ at, channel: at < 5 ? 1 : 2, ...frame }));
const text = jsonLines([header, ...frames]);
const utf16 = Buffer.from(`\uFEFF${text}`, "utf16le");

test("what is written is on disk at once, for its owner alone, and reads back", async () => {
  const path = join(scratch(), "new/capture.jsonl");
  const writer = new CaptureWriter(path, header);
  for (const frame of frames) writer.write(frame);
  expect(readFileSync(path, "utf8")).toBe(text);
  writer.close();
  if (process.platform !== "win32") expect(statSync(path).mode & 0o777).toBe(0o600);
  expect(await readCapture(path)).toEqual({ header, frames, warnings: [] });
});

test.each(
  Object.entries({
    "a byte order mark": `\uFEFF${text}`,
    CRLF: text.replaceAll("\n", "\r\n"),
    "blank lines": `\n${text.replaceAll("\n", "\n\n")}`,
    "no final newline": text.trimEnd(),
    "UTF-16LE": utf16,
    "UTF-16BE": Buffer.from(utf16).swap16(),
    "UTF-16 without a mark": utf16.subarray(2),
    gzip: gzipSync(text),
    zlib: deflateSync(utf16),
  }),
)("reads a capture with %s", async (_, content) => {
  expect(await read(content)).toEqual({ header, frames, warnings: [] });
});

test("a capture cut at any byte is read up to the cut, with a warning", async () => {
  const bytes = Buffer.from(text);
  const cuts = fc.integer({ min: bytes.indexOf("\n"), max: bytes.length });
  await fc.assert(
    fc.asyncProperty(cuts, async (cut) => {
      const capture = await read(bytes.subarray(0, cut));
      const whole =
        bytes
          .subarray(0, cut + 1)
          .toString()
          .split("\n").length - 2;
      expect(capture.frames).toEqual(frames.slice(0, whole));
      expect(capture.warnings.length).toBe(bytes[cut] === 10 || bytes[cut - 1] === 10 ? 0 : 1);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("a line longer than one read of the file comes through whole", async () => {
  const long = { at: 0, channel: 1, kind: "stdout", text: "é".repeat(200_000) };
  expect((await read(jsonLines([header, long, frames[3]]))).frames).toEqual([long, frames[3]]);
});

test("captures joined with cat keep their channels apart", async () => {
  const both = (await read(text + text)).frames;
  expect(new Set(both.map(({ channel }) => channel)).size).toBe(4);
  expect(both.at(-1).at).toBe(14);
});

test.each([
  ["", /is empty/],
  [jsonLines([{ ...header, format: 2 }]), /format 2, and this version reads format 1/],
  [`${jsonLines([header])}oops\n${jsonLines(frames)}`, /line 2: it is not JSON/],
  [
    jsonLines([header, frames[0], { ...frames[6], status: "200" }]),
    /line 3: "status" is not valid/,
  ],
  [jsonLines([header, { at: 0, channel: 1, kind: "constructor" }]), /line 2: "kind" names no/],
  [jsonLines(frames), /header is missing/],
  [text.slice(0, 50), /header is cut off/],
  [JSON.stringify(header, null, 2), /reformatted/],
  ['{"format":1,"results":[]}', /is a report/],
  ['{"log": {\n"entries": [,]}}', /line 2, column 13: not valid JSON/],
  [`{"a":${"[".repeat(100_000)}`, /nested deeper/],
  [`\`\`\`json\n${text}\`\`\``, /line 1: other text/],
  [JSON.stringify([header, ...frames], null, 2), /turned into a JSON array/],
  [jsonLines([header, ...frames]).replaceAll("\n", "\r"), /carriage return alone/],
  ["[]", /JSON but not HAR/],
  ["Dear vendor,\nit fails.", /holds no HTTP message/],
  ["PK\x03\x04\x14\0", /ZIP archive/],
  [Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0]), /binary/],
  [
    Buffer.concat([gzipSync(text).subarray(0, 10), Buffer.alloc(40, 0xff)]),
    /compressed, and damaged/,
  ],
])("refuses bad input %#", async (content, cause) => {
  const error = await read(content).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(WitnessError);
  expect(error.message).toMatch(cause);
});

test("names a file that is missing, or is a folder", async () => {
  await expect(readCapture(join(scratch(), "gone"))).rejects.toThrow(/gone: no such file/);
  await expect(readCapture(scratch())).rejects.toThrow(/it is a folder/);
});

test("the quick test of a frame agrees with the format's schema", () => {
  const members = [...new Set(frames.flatMap(Object.keys)), "httpVersion", "statusText", "error"];
  const values = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(undefined, "data", "unsent"),
  );
  fc.assert(
    fc.property(
      fc.constantFrom(...frames),
      fc.constantFrom(...members),
      values,
      (frame, key, value) => {
        const changed = JSON.parse(JSON.stringify({ ...frame, [key]: value }));
        expect(frameFlaw(changed) === undefined).toBe(frameSchema.safeParse(changed).success);
      },
    ),
    { seed: 1, numRuns: 2000 },
  );
});
