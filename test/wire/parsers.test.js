// Seeded properties of the parsers that every byte from a peer goes through.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { annotationsIn } from "../../src/wire/annotations.ts";
import { retryAfterMs } from "../../src/wire/headers.ts";
import { MAX_DEPTH, parseJson } from "../../src/wire/json.ts";
import { readPayload } from "../../src/wire/jsonrpc.ts";
import { LineReader } from "../../src/wire/lines.ts";
import { agrees, decodeValue, encodeValue, mirrorsOf } from "../../src/wire/mirrored.ts";
import { spellingAt } from "../../src/wire/spelling.ts";
import { formatSse, readSse, sseReader } from "../../src/wire/sse.ts";

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 20260728, numRuns: 200 });
const anyText = fc.string({ unit: "grapheme" });
const cuts = fc.array(fc.nat(), { maxLength: 6 });
const response = fc.record({ jsonrpc: fc.constant("2.0"), id: fc.nat(), result: fc.jsonValue() });

function cut(whole, places) {
  const ends = [0, ...places.map((n) => n % (whole.length + 1)), whole.length].sort(
    (a, b) => a - b,
  );
  return ends.slice(1).map((end, index) => whole.slice(ends[index], end));
}

function linesOf(...pieces) {
  const lines = [];
  const reader = new LineReader((line) => lines.push(line));
  for (const piece of pieces) reader.push(Buffer.from(piece));
  reader.end();
  return lines;
}

describe("JSON", () => {
  test("reads what JSON.parse reads, and throws on nothing", () => {
    holds(fc.json(), (text) => void expect(parseJson(text).value).toEqual(JSON.parse(text)));
    holds(anyText, (text) => void expect(readPayload(text).kind).toBeTypeOf("string"));
  });

  test("counts nesting outside strings only", () => {
    const nested = (depth) => `${"[".repeat(depth)}"${"[".repeat(600)}\\""${"]".repeat(depth)}`;
    expect(parseJson(nested(MAX_DEPTH)).ok).toBe(true);
    expect(parseJson(nested(MAX_DEPTH + 1)).cause).toBe("too-deep");
  });

  test("keeps the spelling of numbers", () => {
    expect(spellingAt('{"a":[42.0,9007199254740993]}', ["a", 1])).toBe("9007199254740993");
  });
});

describe("stdio lines", () => {
  test("are the same however the bytes are cut", () => {
    holds(fc.uint8Array({ maxLength: 200 }), cuts, (bytes, places) => {
      expect(linesOf(...cut(bytes, places))).toEqual(linesOf(bytes));
    });
  });

  test("lose no message among log text", () => {
    const log = anyText.filter((text) => !text.includes("\n"));
    holds(fc.array(fc.tuple(log, response), { maxLength: 5 }), (pairs) => {
      const text = pairs.map(([noise, sent]) => `${noise}\n${JSON.stringify(sent)}\n`).join("");
      const ids = linesOf(text).flatMap(({ messages }) => messages.map(({ id }) => id));
      expect(ids).toEqual(pairs.map(([, { id }]) => id));
    });
  });

  test("join a message that is spread over lines", () => {
    holds(response, (sent) => {
      const [line, ...more] = linesOf(`${JSON.stringify(sent, null, 2)}\n`);
      expect([line.kind, line.messages[0].id, more]).toEqual(["spread", sent.id, []]);
    });
  });

  test.for([
    ['{"jsonrpc":"2.0","id":1,"result":{}}\r', "message"],
    ["Server started", "log"],
    ['{"level":"info"}', "no-jsonrpc"],
    ['ready{"jsonrpc":"2.0","id":1,"result":{}}', "mixed"],
    ["Content-Length: 42\r", "lsp-header"],
    [" ", "blank"],
  ])("%j is %s", ([text, kind]) => {
    expect(linesOf(`${text}\n`).map((line) => line.kind)).toEqual([kind]);
  });
});

describe("SSE", () => {
  const event = fc.record({ data: anyText.filter((text) => text && !text.includes("\r")) });

  test("gives back what was written, with any line ending and any cuts", () => {
    holds(fc.array(event), fc.constantFrom("\n", "\r\n", "\r"), cuts, (events, ending, places) => {
      const read = [];
      const text = `\uFEFF${events.map(formatSse).join("").replaceAll("\n", ending)}`;
      cut(text, places).forEach(sseReader(({ data }) => read.push({ data })));
      expect(read).toEqual(events.map(({ data }) => ({ data })));
    });
  });

  test("reports comments and retry", () => {
    expect(readSse(": hi\nretry: 5\n\n").map(({ kind }) => kind)).toEqual(["comment", "retry"]);
  });
});

describe("mirrored headers", () => {
  test("carry any text in plain ASCII", () => {
    holds(
      fc.oneof(
        anyText,
        anyText.map((text) => `=?base64?${text}?=`),
      ),
      (text) => {
        expect(encodeValue(text)).toMatch(/^([!-~]([ -~]*[!-~])?)?$/);
        expect(decodeValue(encodeValue(text))).toBe(text);
      },
    );
  });

  test("compare integers as numbers", () => {
    const schema = { properties: { n: { type: "integer", "x-mcp-header": "N" } } };
    const call = { method: "tools/call", params: { name: "t", arguments: { n: 42 } } };
    const mirror = mirrorsOf(call, schema).at(-1);
    expect(["42", "42.0", "0x2a", "43"].map((text) => agrees(text, mirror))).toEqual([
      true,
      true,
      false,
      false,
    ]);
  });

  test("are found in any schema without an exception", () => {
    holds(fc.jsonValue(), (schema) => void expect(annotationsIn(schema)).toBeInstanceOf(Array));
  });
});

test("Retry-After is seconds or a date", () => {
  const wait = (value) => retryAfterMs([["retry-after", value]], Date.UTC(2026, 0, 1));
  expect(["2", "Thu, 01 Jan 2026 00:00:03 GMT", "soon", "-1"].map(wait)).toEqual([
    2000,
    3000,
    undefined,
    undefined,
  ]);
});
