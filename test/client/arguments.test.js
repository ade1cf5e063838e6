import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import fc from "fast-check";
import { expect, test } from "vitest";
import { argumentsFor } from "../../src/client/arguments.ts";

const requiring = (name, schema, rest) => ({
  type: "object",
  properties: { [name]: schema },
  required: [name],
  ...rest,
});

test.for([
  [{ type: "string", minLength: 40 }],
  [{ type: "string", maxLength: 3 }],
  [{ type: "string", pattern: "^[A-Z]+$" }],
  [{ type: "string", format: "uuid" }],
  [{ type: "string", format: "email" }],
  [{ type: "integer", exclusiveMinimum: 10, multipleOf: 4 }],
  [{ type: "number", exclusiveMinimum: 0, exclusiveMaximum: 1 }],
  [{ type: ["null", "boolean"] }],
  [{ anyOf: [{ type: "null" }, { enum: ["a", "b"] }] }],
  [{ type: "array", minItems: 2, items: { $ref: "#/$defs/point" } }],
  [{ allOf: [{ $ref: "#/$defs/point" }, requiring("y", { const: 3 })] }],
])("fit %j", ([schema]) => {
  const whole = requiring("value", schema, {
    $defs: { point: requiring("x", { type: "number" }) },
  });
  const validate = addFormats(new Ajv({ strict: false })).compile(whole);
  expect(validate(argumentsFor(whole)), JSON.stringify(validate.errors)).toBe(true);
});

test.for([
  ["url", { type: "string", default: "https://example.com" }, "https://mcp-witness.invalid"],
  ["baseURL", { type: "string", examples: ["https://example.com"] }, "https://mcp-witness.invalid"],
  ["target", { type: "string", format: "uri" }, "https://mcp-witness.invalid"],
  ["host", { type: "string", default: "localhost" }, "mcp-witness.invalid"],
  ["anything", { type: "string" }, "mcp-witness.invalid"],
  ["site", { enum: ["https://example.com", "none"] }, "none"],
])("name no real host in %s", ([name, schema, value]) => {
  expect(argumentsFor(requiring(name, schema))).toEqual({ [name]: value });
});

test.for([
  ["an IP address", requiring("a", { type: "string", format: "ipv4" })],
  ["a real URL", requiring("a", { const: "https://example.com" })],
  ["a short host", requiring("host", { type: "string", maxLength: 5 })],
  ["itself, without end", requiring("a", { $ref: "#" })],
  ["a billion items", requiring("a", { type: "array", minItems: 1e9 })],
  ["a pattern that never ends", requiring("a", { minLength: 60, pattern: "^(.*)*(.*)*!$" })],
])("are not made for a schema that asks for %s", ([, schema]) => {
  expect(argumentsFor(schema)).toBeUndefined();
});

test("keep a call short", () => {
  const schema = { properties: { duration: { type: "number", default: 10 } } };
  expect(argumentsFor(schema).duration).toBeLessThan(0.1);
});

test("are an object or nothing, whatever the schema", () => {
  const keywords = ["type", "properties", "required", "items", "$ref", "enum", "anyOf", "minItems"];
  const schema = fc.anything({ key: fc.constantFrom(...keywords), withNullPrototype: false });
  fc.assert(
    fc.property(schema, (given) => ["object", "undefined"].includes(typeof argumentsFor(given))),
    { seed: 1, numRuns: 500 },
  );
});
