import fc from "fast-check";
import { expect, test } from "vitest";
import { varyHeaders } from "../../src/settle/reduce/vary-headers.ts";
import { varyJson } from "../../src/settle/reduce/vary-json.ts";

const seeded = { seed: 11, numRuns: 500 };
const key = fc.constantFrom("id", "params", "a", "b/c", "é", "__proto__", "1");
const { object } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(0, 1, 42, "7", "x/y", null, [1, {}]),
    tie("object"),
  ),
  object: fc.dictionary(key, tie("value"), { maxKeys: 4 }),
}));
const spelling = fc.constantFrom(
  (value) => JSON.stringify(value),
  (value) => ` ${JSON.stringify(value, null, "\t").replaceAll("{}", "{ }")}\r\n`,
  (value) =>
    JSON.stringify(value)
      .replaceAll("/", "\\/")
      .replaceAll("42", "42.0")
      .replaceAll("é", "\\u00e9"),
  (value) => JSON.stringify(value).replace('{"a":', '{"a":3,"a" : '),
);

test("with every difference the JSON is the client's, byte for byte, and with none the by-hand one", () =>
  fc.assert(
    fc.property(object, object, spelling, fc.func(fc.boolean()), (hand, theirs, spell, chosen) => {
      const text = spell(theirs);
      expect(varyJson(hand, text, () => true)).toBe(text);
      expect(varyJson(hand, text, () => false)).toBe(JSON.stringify(hand));
      expect(() => JSON.parse(varyJson(hand, text, ({ key }) => chosen(key)))).not.toThrow();
    }),
    seeded,
  ));

test("the same holds of headers, with their case, order and repeats", () => {
  const hand = [
    ["Accept", "a"],
    ["Mcp-Session-Id", "s"],
    ["Content-Length", "1"],
  ];
  const line = fc.tuple(
    fc.constantFrom("Accept", "accept", "MCP-SESSION-ID", "X-A", "x-a", "B"),
    fc.constantFrom("a", "s", ""),
  );
  fc.assert(
    fc.property(fc.array(line, { maxLength: 6 }), (client) => {
      const sides = { client, expected: hand, hand, shows: () => true };
      expect(varyHeaders(sides, () => true)).toEqual(client);
      expect(varyHeaders(sides, () => false)).toEqual(hand);
    }),
    seeded,
  );
});
