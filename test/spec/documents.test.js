import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { slugOf, statementsOf } from "../../src/spec/text/markdown.ts";
import { levelOf } from "../../src/spec/text/prose.ts";
import { rfcStatements } from "../../src/spec/text/rfc.ts";
import { schemaStatements } from "../../src/spec/text/schema.ts";
import { hashOf, sentencesOf } from "../../src/spec/text/sentences.ts";
import { scratch } from "../support/command.js";

const PAGE = `---
title: Bakery
---
## Ovens & trays

Bakers **MUST** heat the [oven](/oven#hot) (e.g. With wood).
It **MAY** be _very_ hot.

\`\`\`json
{ "note": "Code MUST not count." }
\`\`\`

1. Bakers **SHOULD**:
   - Grease the \`__tray__\`. It helps.
   - Guests **MAY** watch
2. Loaves rest.

## Ovens & trays

| Loaf | Rule |
| ---- | ---- |
| Rye  | MUST rest. Overnight. |
`;

test("a page is split into sentences, list items and rows, each under its heading", () => {
  expect(statementsOf(PAGE).map(({ anchor, text }) => `${anchor} ${text}`)).toEqual([
    "ovens-%26-trays Bakers MUST heat the oven (e.g. With wood).",
    "ovens-%26-trays It MAY be very hot.",
    "ovens-%26-trays Bakers SHOULD: Grease the `__tray__`.",
    "ovens-%26-trays It helps.",
    "ovens-%26-trays Guests MAY watch",
    "ovens-%26-trays Loaves rest.",
    "ovens-%26-trays-2 Loaf | Rule",
    "ovens-%26-trays-2 Rye | MUST rest. Overnight.",
  ]);
});

test.each([
  ["`_meta`", "_meta"],
  ["`$ref` Resolution", "%24ref-resolution"],
  ["A+B Way (2024-11-05)", "a%2Bb-way-2024-11-05"],
  ["Example: in/out", "example-in%2Fout"],
])("the heading %s has the slug %s", (heading, slug) => expect(slugOf(heading)).toBe(slug));

test("the strongest keyword gives the level, and only capitals count", () => {
  const sentences = [
    "It MAY rise but MUST NOT burn.",
    "Salt is RECOMMENDED.",
    "It must rise.",
    "MAYBE.",
  ];
  expect(sentences.map(levelOf)).toEqual(["MUST", "SHOULD", undefined, undefined]);
});

test("a hash survives a page's move and light edits, but not a change of topic or words", () => {
  const hash = hashOf("basic/utilities/progress", "Dough MUST rise.");
  expect(hashOf("basic/patterns/progress", "`dough` MUST rise")).toBe(hash);
  expect(hashOf("server/tools", "Dough MUST rise.")).not.toBe(hash);
  expect(hashOf("basic/patterns/progress", "Dough MUST NOT rise.")).not.toBe(hash);
});

test("a schema's descriptions are found at any depth, though a property be named description", () => {
  const Loaf = {
    description: "A loaf.",
    properties: { description: { description: "It MUST be short." } },
  };
  expect(schemaStatements(JSON.stringify({ $defs: { Loaf } }))).toEqual([
    { anchor: "loaf", text: "A loaf." },
    { anchor: "loaf", text: "It MUST be short." },
  ]);
});

test("an RFC's sections are numbered, and its references spelt out", () => {
  const xml = `<middle><section anchor="a"><t>One.</t></section><section><section>
    <t>Bake <bcp14>MUST</bcp14> follow <xref target="a"/>. Then &lt;cool&gt;.</t></section></section></middle>`;
  expect(rfcStatements(xml, ["2.1"])).toEqual([
    { anchor: "section-2.1", text: "Bake MUST follow Section 1." },
    { anchor: "section-2.1", text: "Then <cool>." },
  ]);
});

test.each([
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["a byte order mark", (text) => `\uFEFF${text}`],
  ["UTF-16", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
])("a copy saved with %s gives the same sentences", (_, save) => {
  const copy = scratch();
  const folder = join(copy, "docs/specification/2025-06-18");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "index.mdx"), save(PAGE));
  const texts = (statements) => statements.map(({ text }) => text);
  expect(texts(sentencesOf(copy, "2025-06-18", "index"))).toEqual(texts(statementsOf(PAGE)));
});

test("a damaged schema quotes nothing, and so costs no report", () => {
  const copy = scratch();
  mkdirSync(join(copy, "schema/2025-06-18"), { recursive: true });
  writeFileSync(join(copy, "schema/2025-06-18/schema.json"), '{"definitions": {');
  expect(sentencesOf(copy, "2025-06-18", "schema")).toEqual([]);
});

test("no keyword outside code is lost, however the lines are laid out", () => {
  const line = fc.tuple(
    fc.constantFrom("", "- ", "  - ", "1. ", "   ", "| ", "> ", "\n"),
    fc.constantFrom(
      "It MUST rise.",
      "They **MUST**:",
      "Then rest",
      "Notes:",
      "It MAY fall. So be it.",
    ),
  );
  const count = (text) => text.match(/MUST/g)?.length ?? 0;
  fc.assert(
    fc.property(fc.array(line, { maxLength: 12 }), (lines) => {
      const page = lines.map((parts) => parts.join("")).join("\n");
      return (
        count(
          statementsOf(page)
            .map(({ text }) => text)
            .join(" "),
        ) >= count(page)
      );
    }),
    { seed: 1, numRuns: 500 },
  );
});
