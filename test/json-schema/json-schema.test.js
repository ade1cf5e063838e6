import Ajv from "ajv";
import addFormats from "ajv-formats";
import Ajv2019 from "ajv/dist/2019.js";
import Ajv2020 from "ajv/dist/2020.js";
import fc from "fast-check";
import { createServer } from "node:http";
import { describe, expect, it } from "vitest";
import { conformance } from "../../src/json-schema/conformance.ts";
import { dialectsOf } from "../../src/json-schema/dialects.ts";
import { keywordsOf } from "../../src/json-schema/keywords.ts";
import { plainlyFits } from "../../src/json-schema/plainly.ts";
import { flawInSchema } from "../../src/json-schema/validity.ts";

const DRAFT_07 = "http://json-schema.org/draft-07/schema#";

describe("validity", () => {
  const values = [
    ...[null, true, -1, 0, 2, 1.5, "string", "a b#c", [], ["a"], ["a", "a"], ["null", "string"]],
    ...[{}, [{}], [{ type: 1 }], { type: "text" }, { a: {} }, { a: 1 }, { a: ["b"] }, { a: true }],
  ];
  const names = new Set(
    ["draft-04", "2019-09", "2020-12"].flatMap((d) => [...keywordsOf(d).keys()]),
  );
  // JSON Schema only recommends a filled, distinct `enum`. The other two are left unjudged.
  const lenient = ["enum", "$recursiveAnchor", "$schema"];

  it.each([
    ["draft-07", Ajv],
    ["2019-09", Ajv2019],
    ["2020-12", Ajv2020],
  ])("agrees with the meta-schema of %s on every keyword", (dialect, Validator) => {
    const ajv = new Validator({ strict: false, validateFormats: false });
    const differences = [...names]
      .filter((name) => !lenient.includes(name))
      .flatMap((name) => values.map((value) => ({ properties: { p: { [name]: value } } })))
      .filter((schema) => ajv.validateSchema(schema) !== !flawInSchema(schema, dialect));
    expect(differences).toEqual([]);
  });

  it("names the path, and takes a property called `type` for no keyword", () => {
    const schema = { properties: { type: { anyOf: [{}, { required: true }] } } };
    expect(flawInSchema(schema, "2020-12").path.join("/")).toBe("properties/type/anyOf/1/required");
  });

  it("reads a schema in its own dialect", () => {
    const old = { minimum: 0, exclusiveMinimum: true };
    expect(flawInSchema(old, "draft-04")).toBeUndefined();
    expect(flawInSchema(old, "draft-07").path).toEqual(["exclusiveMinimum"]);
    expect(dialectsOf({ $schema: DRAFT_07 }, "2026-07-28")).toEqual(["draft-07"]);
    expect(dialectsOf({}, "2025-11-25")).toEqual(["2020-12"]);
    expect(dialectsOf({}, "2025-06-18")).toContain("draft-04");
    expect(dialectsOf({ $schema: "https://example.invalid/mine" }, "2025-11-25")).toEqual([]);
  });
});

describe("the plain test", () => {
  const name = fc.constantFrom("a", "b", "constructor");
  const small = fc.integer({ min: 0, max: 3 });
  const scalar = fc.constantFrom(null, true, 0, 1, 2.5, "", "a", "😀", "abc");
  const type = fc.constantFrom("null", "boolean", "integer", "number", "string", "array", "object");
  const { value, schema } = fc.letrec((tie) => {
    const sub = fc.oneof({ maxDepth: 2 }, fc.boolean(), tie("schema"));
    const subs = fc.array(sub, { minLength: 1, maxLength: 2 });
    const keywords = {
      ...{ type, const: scalar, enum: fc.array(scalar, { minLength: 1 }) },
      ...{ minimum: small, exclusiveMaximum: small, minLength: small, maxLength: small },
      ...{ minItems: small, maxItems: small, items: sub, prefixItems: subs, propertyNames: sub },
      ...{ required: fc.uniqueArray(name), properties: fc.dictionary(name, sub) },
      ...{ additionalProperties: sub, anyOf: subs, allOf: subs, oneOf: subs, not: sub },
    };
    const entry = fc.oneof(...Object.entries(keywords).map(([k, v]) => v.map((x) => [k, x])));
    return {
      value: fc.oneof(
        { maxDepth: 2 },
        scalar,
        fc.array(tie("value"), { maxLength: 3 }),
        fc.dictionary(name, tie("value")),
      ),
      schema: fc.array(entry, { maxLength: 3 }).map(Object.fromEntries),
    };
  });

  it("never passes what ajv refuses", () => {
    const ajv = new Ajv2020({ strict: false, ownProperties: true, validateSchema: false });
    let proved = 0;
    const sound = (rules, instances) => {
      const passed = instances.filter((instance) => plainlyFits(instance, rules));
      proved += passed.length;
      return passed.every((instance) => ajv.validate(rules, instance));
    };
    fc.assert(fc.property(schema, fc.array(value, { minLength: 8 }), sound), {
      seed: 1,
      numRuns: 400,
    });
    expect(proved).toBeGreaterThan(500);
  });

  it("ends on a schema that refers to itself", () => {
    expect(plainlyFits(1, { anyOf: [{ $ref: "#" }, { $ref: "#" }] })).toBe(false);
  });
});

describe("conformance", () => {
  const judge = (value, schema, revision = "2025-11-25") => conformance(value, schema, revision);

  it("gives the path of a misfit", () => {
    const schema = { properties: { "a/b": { items: { type: "number" } } } };
    expect(judge({ "a/b": [1, "2"] }, schema)).toEqual({
      kind: "misfit",
      path: ["a/b", 1],
      problem: "must be number",
    });
    expect(judge({ x: 1 }, { additionalProperties: false }).path).toEqual(["x"]);
  });

  it.each([
    ["a price in cents", 19.99, { multipleOf: 0.01 }],
    ["a format, which only annotates", "soon", { format: "date", pattern: "^s" }],
    [
      "a sibling of $ref in draft-07",
      1,
      { $schema: DRAFT_07, $ref: "#/definitions/n", definitions: { n: {} }, minimum: 5 },
    ],
  ])("accepts %s", (_, value, schema) => expect(judge(value, schema).kind).toBe("fits"));

  const list = {
    $id: "https://example.com/strings",
    $ref: "list",
    $defs: {
      item: { $dynamicAnchor: "item", type: "string" },
      list: {
        $id: "list",
        items: { $dynamicRef: "#item" },
        $defs: { item: { $dynamicAnchor: "item" } },
      },
    },
  };
  const afterIf = { if: { prefixItems: [{ const: "a" }] }, unevaluatedItems: false };
  const DRAFT_04 = "http://json-schema.org/draft-04/schema#";

  it.each([
    ["$dynamicRef", list, ["a"], [1]],
    ["unevaluatedItems beside if", afterIf, ["a"], ["b"]],
    ["a large multiple", { multipleOf: 0.01 }, 9876543210.05, 9876543210.055],
    ["a small multiple", { multipleOf: 1e-8 }, 3e-8, 3.5e-8],
    ["nullable, which is not JSON Schema", { type: "string", nullable: true }, "a", null],
    ["draft-04", { $schema: DRAFT_04, minimum: 1, exclusiveMinimum: true }, 2, 1],
    [
      "a name that objects inherit",
      { properties: { a: { pattern: "a" } } },
      { toString: 1 },
      { a: "" },
    ],
    ["a $ref in an example", { default: { $ref: "#/no" }, pattern: "a" }, "a", "b"],
  ])("is right on %s", (_, schema, good, bad) => {
    expect([judge(good, schema).kind, judge(bad, schema).kind]).toEqual(["fits", "misfit"]);
  });

  it.each([
    ["format", { at: "soon" }, { properties: { at: { format: "date-time" } } }, ["at"]],
    ["format in draft-07", "soon", { $schema: DRAFT_07, format: "date" }, []],
    ["multipleOf", 19.99, { multipleOf: 0.01 }, []],
    ["dependencies in 2020-12", { a: 1 }, { dependencies: { a: ["b"] } }, []],
    [
      "a sibling of $ref in draft-07",
      1,
      { $schema: DRAFT_07, $ref: "#/definitions/n", definitions: { n: {} }, minimum: 5 },
      [],
    ],
  ])("accepts what Ajv refuses on %s, and says where", (_, value, schema, path) => {
    expect(addFormats(new Ajv({ strict: false })).validate(schema, value)).toBe(false);
    expect(judge(value, schema)).toMatchObject({ kind: "fits", disputed: { path } });
  });

  it("disputes no format that holds, or that nobody knows", () => {
    expect(judge("2026-12-01T10:00:00Z", { format: "date-time" })).toEqual({ kind: "fits" });
    expect(judge("x", { format: "order-id" })).toEqual({ kind: "fits" });
  });

  it("knows only the type of a value that was redacted", () => {
    const schema = { properties: { key: { pattern: "^sk-" }, n: { type: "number" } } };
    expect(judge({ key: "REDACTED-1" }, schema).kind).toBe("unknown");
    expect(judge({ key: "REDACTED-1", n: "REDACTED-2" }, schema).path).toEqual(["n"]);
    expect(judge("REDACTED-1", { format: "uuid" })).toEqual({ kind: "fits" });
  });

  it("gives the benefit of the doubt only where the revision sets no dialect", () => {
    const schema = { prefixItems: [{ type: "string" }] };
    expect(judge([1], schema, "2025-06-18").kind).toBe("fits");
    expect(judge([1], schema, "2025-11-25").kind).toBe("misfit");
  });

  it("is not turned into a promise", () => {
    expect(judge(1, { $async: true, type: "string" }).kind).toBe("misfit");
  });

  it("gives up on a pattern that does not end", () => {
    expect(judge(`${"a".repeat(60)}!`, { pattern: "^(a+)+$" }).why).toMatch(/took over/);
    expect(judge("b", { pattern: "^a" }).kind).toBe("misfit");
  });

  it("fetches no reference", async () => {
    let asked = 0;
    const server = createServer((_, response) => response.end(String(++asked)));
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const outcome = judge(1, { $ref: `http://127.0.0.1:${server.address().port}/schema` });
    await new Promise((resolve) => setTimeout(() => server.close(resolve), 50));
    expect([outcome.kind, asked]).toEqual(["unknown", 0]);
  });
});
