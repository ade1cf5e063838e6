import Ajv from "ajv/dist/2020.js";
import fc from "fast-check";
import { expect, test } from "vitest";
import { compareOffers } from "../../src/diff/changes.ts";

const SCALARS = [null, true, 0, 1, 2, 2.5, 3, "", "a", "ab", "abc"];
const TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"];
const some = (items) => fc.subarray(items, { minLength: 1 });
const small = fc.nat(3);

/** One keyword with its value. `inner` makes its subschemas. */
function keyword(inner) {
  const several = fc.array(inner, { minLength: 1, maxLength: 3 });
  const bounds = ["minimum", "maximum", "exclusiveMinimum", "minLength", "maxLength", "minItems"];
  const values = {
    ...Object.fromEntries(bounds.map((name) => [name, small])),
    type: some(TYPES),
    enum: some(SCALARS),
    const: fc.constantFrom(...SCALARS),
    pattern: fc.constantFrom("^a", "b"),
    multipleOf: fc.constantFrom(1, 2),
    uniqueItems: fc.boolean(),
    required: some(["a", "b"]),
    // A member that no schema declared is no argument, so objects here declare both or refuse others.
    properties: fc.record({ a: inner, b: inner }, { noNullPrototype: true }),
    ...{ additionalProperties: inner, items: inner, not: inner, unevaluatedProperties: inner },
    ...{ anyOf: several, oneOf: several, allOf: several, prefixItems: several },
  };
  return fc.oneof(
    ...Object.entries(values).map(([name, value]) => fc.tuple(fc.constant(name), value)),
  );
}

const schemaOf = (inner) => fc.array(keyword(inner), { maxLength: 3 }).map(Object.fromEntries);
const leaf = schemaOf(fc.boolean());
const schema = schemaOf(fc.oneof(leaf, leaf, fc.constant({ $ref: "#/$defs/shared" })));
const inputSchema = fc.tuple(schema, schema, leaf).map(([a, b, shared]) => ({
  type: "object",
  properties: { a, b },
  additionalProperties: false,
  $defs: { shared },
}));

function subschemasOf(one) {
  if (typeof one !== "object") return [];
  const { properties = {}, $defs = {}, anyOf = [], oneOf = [], allOf = [] } = one;
  const inner = [...Object.values({ ...properties, ...$defs }), ...anyOf, ...oneOf, ...allOf];
  return [one, ...[...inner, one.items, one.not, one.additionalProperties].flatMap(subschemasOf)];
}

/** Sets a keyword of one subschema, or drops one. */
function edited(before, [place, [name, value], drop]) {
  const after = JSON.parse(JSON.stringify(before));
  const all = subschemasOf(after);
  const target = all[place % all.length];
  const own = Object.keys(target).filter((key) => key !== "$defs");
  if (drop) delete target[own[place % own.length]];
  else if (name !== "properties" || target.properties || target.additionalProperties === false)
    target[name] = value;
  return after;
}

const objects = (values) =>
  values.flatMap((one) => [{ a: one }, { b: one }, { a: one, b: one }, { c: one }]);
const VALUES = [
  ...SCALARS,
  {},
  [],
  ...SCALARS.flatMap((one) => [[one], [one, one], [1, one]]),
  ...objects(SCALARS),
];
const ARGUMENTS = [{}, ...objects(VALUES)];

const offering = (one) => ({
  ...{ revisions: [], refusedRevisions: [], capabilities: {} },
  tools: [{ name: "t", inputSchema: one }],
});

test("no change that is marked safe rejects arguments that were valid before", () => {
  const ajv = new Ajv({
    strict: false,
    validateSchema: false,
    meta: false,
    code: { optimize: false },
  });
  const edit = fc.tuple(fc.nat(100), keyword(leaf), fc.boolean());
  let safe = 0;
  fc.assert(
    fc.property(inputSchema, edit, (before, change) => {
      const after = edited(before, change);
      if (JSON.stringify(before) === JSON.stringify(after)) return;
      if (compareOffers(offering(before), offering(after)).some(({ breaking }) => breaking)) return;
      safe++;
      const [was, is] = [before, after].map((one) => ajv.compile(one));
      expect(ARGUMENTS.find((args) => was(args) && !is(args))).toBeUndefined();
    }),
    { seed: 15, numRuns: Number(process.env.RUNS ?? 1200) },
  );
  expect(safe).toBeGreaterThan(100);
});
