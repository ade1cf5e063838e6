import { expect, test } from "vitest";
import { judge } from "../../src/api/judge.ts";
import { compareOffers } from "../../src/diff/changes.ts";
import { bodyFacts } from "../../src/diff/facts.ts";
import { scratch, witness } from "../support/command.js";
import { report, stored } from "../support/reports.js";
import { Traffic } from "../support/traffic.js";

const offers = (more) => ({ revisions: [], refusedRevisions: [], capabilities: {}, ...more });
const tool = (more) => offers({ tools: [{ name: "t", ...more }] });
const object = (properties, more) => ({ type: "object", properties, ...more });
const input = (x, more) => tool({ inputSchema: object({ x }, more) });
const output = (properties, more) => tool({ outputSchema: object(properties, more) });
const declares = (declared) => offers({ capabilities: { "2025-11-25": declared } });
const prompt = (required) =>
  offers({ prompts: [{ name: "p", arguments: [{ name: "x", required }] }] });
const text = { type: "string" };
const tagged = (...tags) => ({
  oneOf: tags.map((tag) => object({ kind: { const: tag } }, { required: ["kind"] })),
});
const tree = (leaf) =>
  input({ $ref: "#/$defs/T" }, { $defs: { T: object({ leaf, next: { $ref: "#/$defs/T" } }) } });

test.each([
  ['tool "t" was removed', tool(), offers({ tools: [] })],
  ['prompt "p" was removed', prompt(), offers({ prompts: [] })],
  [
    'resource "a:b" was removed',
    offers({ resources: [{ uri: "a:b" }] }),
    offers({ resources: [] }),
  ],
  ['"x" is now required', input(text), input(text, { required: ["x"] })],
  ['"x" is now required', prompt(false), prompt(true)],
  ['"x" no longer allows "a"', input({ enum: ["a", "b", "c"] }), input({ enum: ["c", "b"] })],
  ["from number to integer", input({ type: "number" }), input({ type: "integer" })],
  ["maximum from 100 to 50", input({ maximum: 100 }), input({ maximum: 50 })],
  ['no longer allows {"type":"null"}', input({ anyOf: [text, { type: "null" }] }), input(text)],
  ["no longer allows", input(tagged("a", "b")), input(tagged("b"))],
  ['"x.leaf" now has minLength 1', tree(text), tree({ ...text, minLength: 1 })],
  ['output field "y" is gone', output({ x: text, y: text }), output({ x: text })],
  ['"x" is no longer required', output({ x: text }, { required: ["x"] }), output({ x: text })],
  ["no longer marked read-only", tool({ annotations: { readOnlyHint: true } }), tool()],
  [
    '"resources.subscribe" is gone',
    declares({ resources: { subscribe: true } }),
    declares({ resources: {} }),
  ],
  [
    "no longer speaks 2026-07-28",
    offers({ revisions: ["2026-07-28"] }),
    offers({ refusedRevisions: ["2026-07-28"] }),
  ],
])("%s is one breaking change, and undoing it is safe", (words, before, after) => {
  expect(compareOffers(before, after)).toEqual([
    { breaking: true, description: expect.stringContaining(words) },
  ]);
  expect(compareOffers(after, before)).toMatchObject([{ breaking: false }]);
});

test("a new description or optional argument is safe, and another order or spelling is no change", () => {
  const safe = [{ breaking: false }];
  expect(compareOffers(tool({ description: "a" }), tool({ description: "b" }))).toMatchObject(safe);
  expect(compareOffers(tool({ inputSchema: object({}) }), input(text))).toMatchObject(safe);
  expect(compareOffers(input({ enum: [1, 2] }), input({ enum: [2, 1] }))).toEqual([]);
  const union = input({ anyOf: [{ type: "null" }, text] });
  expect(compareOffers(input({ type: ["string", "null"] }), union)).toEqual([]);
});

test("a member that another part of the schema declares is not new", () => {
  const either = { anyOf: [{ required: ["x"] }, { required: ["y"] }] };
  const breaks = (before, after) =>
    compareOffers(input(before), input(after)).some(({ breaking }) => breaking);
  expect(breaks(object({ x: {} }), object({ x: {} }, { anyOf: [object({ x: text })] }))).toBe(true);
  expect(breaks(object({}, either), object({ x: text }, either))).toBe(true);
  expect(breaks(object({}, either), object({ z: text }, either))).toBe(false);
});

test("in a capture, an enum that loses a value keeps the facts of the others", () => {
  const [before, after] = [
    ["a", "b", "c"],
    ["b", "c"],
  ].map((values) => bodyFacts({ enum: values }));
  expect([...before].filter(([path, value]) => after.get(path) !== value)).toEqual([
    [".enum.a", '"a"'],
  ]);
});

test("a list is kept only once it has been read to its end", async () => {
  const traffic = new Traffic();
  const session = traffic.http();
  session.ask("tools/list", {}, { result: { tools: [{ name: "a" }], nextCursor: "2" } });
  session.ask("tools/list", { cursor: "2" }, { result: { tools: [{ name: "b" }] } });
  session.ask("prompts/list", {}, { result: { prompts: [{ name: "p" }], nextCursor: "2" } });
  const kept = (await judge(traffic)).offers;
  expect(kept.tools).toEqual([{ name: "a" }, { name: "b" }]);
  expect(kept.prompts ?? []).toEqual([]);
});

test("--fail-on breaking exits 1 on a break, 0 on safe changes, and 3 for a report without lists", async () => {
  const folder = scratch();
  const [full, empty, older] = [tool(), offers({ tools: [] }), undefined].map((one, index) =>
    stored(folder, `${index}.json`, report([], { offers: one })),
  );
  const gate = (...files) => witness(["diff", "--fail-on", "breaking", ...files]);
  const runs = await Promise.all([gate(full, empty), gate(empty, full), gate(older, full)]);
  expect(runs.map(({ code }) => code)).toEqual([1, 0, 3]);
  expect(runs[0].stdout).toMatch(/breaking +The tool "t" was removed/);
  expect(runs[2].stdout).toMatch(/holds\s+no\s+list/);
});

test.each([
  ["X-Region", false],
  ["A b", true],
])("the new x-mcp-header %j is breaking: %s", (name, breaking) => {
  const changes = compareOffers(input(text), input({ ...text, "x-mcp-header": name }));
  expect(changes).toMatchObject([{ breaking }]);
});

test("an output field that only a lost alternative had is gone", () => {
  const short = object({ id: text }, { additionalProperties: false });
  const before = output({ r: { anyOf: [object({ id: text, total: text }), short] } });
  const breaking = compareOffers(before, output({ r: short })).filter((one) => one.breaking);
  expect(breaking).toMatchObject([{ description: expect.stringContaining('"r.total" is gone') }]);
});
