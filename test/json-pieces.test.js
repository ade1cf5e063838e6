import fc from "fast-check";
import { expect, test } from "vitest";
import { jsonPieces, jsonText } from "../src/printable.ts";

test("JSON in pieces is the same text as JSON in one piece", () => {
  const long = fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.nat()), {
    minLength: 99,
    maxLength: 205,
  });
  const member = fc.oneof(fc.jsonValue({ maxDepth: 2 }), long, fc.constant(undefined));
  const same = (value) => void expect([...jsonPieces(value)].join("")).toBe(jsonText(value));
  fc.assert(fc.property(fc.dictionary(fc.string(), member, { maxKeys: 4 }), same), {
    seed: 1,
    numRuns: 60,
  });
});
