import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonText, printable } from "../src/printable.ts";
import { wrapped } from "../src/report/terminal/page.ts";

const pieces = [
  "::error::",
  "::add-mask ",
  "##[",
  "##vso[",
  ":",
  "\\",
  "\n",
  "\r",
  "\u009b",
  " ",
  "word",
];
const hostile = fc.array(fc.constantFrom(...pieces)).map((chosen) => chosen.join(""));

test("however a peer's text is wrapped, no line of it is a command for a CI runner", () => {
  fc.assert(
    fc.property(hostile, fc.integer({ min: 4, max: 30 }), (text, width) => {
      for (const line of wrapped(text, width)) {
        expect(line).not.toMatch(/^\s*::(error|add-mask)(::| )|##(vso)?\[|\p{Cc}/u);
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("JSON keeps its value", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(JSON.parse(jsonText({ [text]: [text] }))).toEqual({ [text]: [text] });
    }),
    { seed: 1 },
  );
});

test.each(["std::error::Error", "http://[::1]:80/", "::ffff:127.0.0.1"])("%s stays", (text) => {
  expect(printable(text)).toBe(text);
});
