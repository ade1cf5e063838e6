import { expect, test } from "vitest";
import { offerOf } from "../../src/host-profiles/offer.ts";
import { LIMIT_NAMES, predict } from "../../src/host-profiles/predict.ts";
import { profileNamed, PROFILES } from "../../src/host-profiles/profiles.ts";
import { whatHostsDo } from "../../src/host-profiles/wording.ts";

const object = (properties, more) => ({
  type: "object",
  properties,
  required: Object.keys(properties),
  ...more,
});
const string = { type: "string" };
const named = (...names) => offerOf(names.map((name) => ({ name, inputSchema: object({}) })));
const withSchema = (inputSchema) => offerOf([{ name: "t", inputSchema }]);
const taking = (a, more) => withSchema(object({ a }, more));
const returning = (result, tookMs) => ({
  ...named("t"),
  samples: [{ tool: "t", args: {}, result, tookMs }],
});
const text = (value) => ({ content: [{ type: "text", text: value }] });
const either = { type: "object", anyOf: [object({ a: string }), object({ b: string })] };
const long = (middle) => "a".repeat(50) + middle + "b".repeat(50);

const CASES = [
  ["transports", "codex", { ...named(), transport: "sse" }, "server unusable"],
  ["modernOver", "opencode", { ...named(), revisions: ["2026-07-28"] }, "server unusable"],
  [
    "missingGrants",
    "claude-desktop",
    { ...named(), grants: ["client_credentials"] },
    "server unusable",
  ],
  ["startSeconds", "claude-code", { ...named(), startMs: 31_000 }, "too slow"],
  ["callSeconds", "codex", returning(text("late"), 301_000), "too slow"],
  ["readsLaterPages", "gemini-cli", { ...named("a", "b"), pages: [1, 1] }, "tool dropped"],
  ["renaming", "opencode", named("a.b", "a_b"), "tool dropped"],
  ["renaming", "gemini-cli", named(long("x"), long("y")), "tool dropped"],
  ["namePattern", "openai-api", named("a.b"), "tool dropped"],
  ["namePattern", "cursor", named("a".repeat(55)), "tool dropped"],
  ["reservedNames", "gemini-cli", named("write_file"), "tool dropped"],
  ["toolCount", "cursor", named(...Array.from({ length: 41 }, (_, n) => `t${n}`)), "tool dropped"],
  [
    "descriptionBytes",
    "claude-code",
    { ...named(), instructions: "é".repeat(1500) },
    "description lost",
  ],
  ["arrayWithoutItems", "vscode", taking({ anyOf: [{ type: "array" }] }), "tool dropped"],
  ["tupleItems", "codex", taking({ type: "array", items: [string] }), "tool dropped"],
  ["typeList", "gemini-api", taking({ type: ["string", "null"] }), "tool dropped"],
  ["booleanProperty", "opencode", taking(true), "server unusable"],
  ["invalidInDraft07", "vscode", taking({ additionalItems: 0 }), "tool dropped"],
  ["rootCombinator", "opencode", withSchema(either), "schema unsatisfiable"],
  ["closesRoot", "opencode", taking(string, { additionalProperties: true }), "schema changed"],
  ["strictLevels", "openai-api", taking(string, { required: [] }), "schema changed"],
  [
    "strippedKeywords",
    "codex",
    taking({ $ref: "#/$defs/A" }, { $defs: { A: { minimum: 1 } } }),
    "keyword stripped",
  ],
  ["keepsUntypedDescription", "codex", taking({ description: "Any." }), "description lost"],
  [
    "schemaBytes",
    "codex",
    taking({ ...string, description: "d".repeat(5000) }),
    "description lost",
  ],
  ["resultSize", "gemini-cli", returning(text("x".repeat(40_001))), "result cut"],
  ["resultSize", "opencode", returning(text("x".repeat(60_000))), "result emptied"],
  [
    "prefers",
    "codex",
    returning({ ...text("A warning."), structuredContent: { n: 1 } }),
    "part of result dropped",
  ],
  [
    "keepsStructuredAlone",
    "gemini-cli",
    returning({ content: [], structuredContent: { n: 1 } }),
    "result emptied",
  ],
];

test.each(CASES)("%s in %s", (limit, host, offer, effect) => {
  expect(predict(offer, profileNamed(host), limit).map((loss) => loss.effect)).toEqual([effect]);
});

test("every limit has a case", () => {
  expect(new Set(CASES.map(([limit]) => limit))).toEqual(new Set(LIMIT_NAMES));
});

test("a plain server loses nothing, whatever its properties are called", () => {
  const unused = { $defs: { Unused: { type: "array", minimum: 1 } } };
  const result = { ...text('{"b": "x\\ny", "a": 1}'), structuredContent: { a: 1, b: "x\ny" } };
  const offer = {
    ...withSchema(object({ pattern: string, default: string, items: string }, unused)),
    ...{ transport: "http", revisions: ["2025-11-25", "2026-07-28"] },
    grants: ["client_credentials", "authorization_code"],
    samples: [{ tool: "t", args: {}, result }],
  };
  for (const limit of LIMIT_NAMES) expect(whatHostsDo(offer, limit), limit).toBeUndefined();
});

test("anyOf over properties that the root lists stays satisfiable", () => {
  const schema = { ...either, properties: { a: string, b: string } };
  expect(predict(withSchema(schema), profileNamed("opencode"), "rootCombinator")).toEqual([]);
});

test("a limit without a fact is unknown, and a reported fact reads as weak", () => {
  expect(predict(taking(true), profileNamed("Cursor"), "booleanProperty")).toBeUndefined();
  const { sentence } = whatHostsDo(taking(true), "booleanProperty");
  expect(sentence).toMatch(/Claude Code reportedly refuses the whole list \(unconfirmed: /);
  expect(sentence).toMatch(/opencode [\d.]+ refuses the whole list \(measured 20/);
});

test("each fact has a date and a source, and each measured one a version", () => {
  for (const fact of PROFILES.flatMap(({ facts }) => Object.values(facts))) {
    expect(fact.date).toMatch(/^\d{4}-\d\d/);
    expect(fact.source).not.toBe("");
    if (fact.basis === "measured") expect(fact.version).toMatch(/^\d+\./);
  }
});
