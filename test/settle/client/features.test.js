import fc from "fast-check";
import { expect, test } from "vitest";
import { descendantsOf, without } from "../../../src/settle/client/feature.ts";
import { jsonFeatures } from "../../../src/settle/client/json-features.ts";
import { plainResult, resultShapes } from "../../../src/settle/client/plain.ts";
import { REVISIONS } from "../../../src/spec/revisions.ts";
import { inspectResult } from "../../../src/spec/shapes/messages.ts";
import { METHODS } from "../../../src/spec/shapes/methods.ts";
import { toolsOf } from "../../support/fixed-server.js";

const revision = "2025-11-25";
const context = { revision, blankAt: () => undefined, used: new Set() };
const flawsIn = (method, result, at = revision) =>
  [...(inspectResult("server", { method }, result, at)?.values() ?? [])].filter(Boolean);

test("with every feature kept, any JSON is written as it was", () => {
  const holds = (value) => {
    const text = JSON.stringify({ tools: value, more: value });
    const json = jsonFeatures(text, resultShapes("tools/list", revision), context);
    expect(json.write(new Map())).toBe(text);
  };
  fc.assert(fc.property(fc.jsonValue({ maxDepth: 4 }), holds), { seed: 1, numRuns: 200 });
  const spelt = '{"a":42.0,"a":"\\u00e9","big":12345678901234567890}';
  expect(jsonFeatures(spelt, [], context).write(new Map())).toBe(spelt);
});

test("whichever features are removed, a sound result stays sound", () => {
  const text = JSON.stringify({ tools: toolsOf(2), nextCursor: "Page 2" });
  const json = jsonFeatures(text, resultShapes("tools/list", revision), context);
  const holds = (removed) => {
    expect(flawsIn("tools/list", JSON.parse(json.write(without(new Map(), removed))))).toEqual([]);
  };
  const some = fc.subarray(descendantsOf(json.features), { maxLength: 8 });
  fc.assert(fc.property(some, holds), { seed: 1, numRuns: 200 });
});

test("the plain result of every method conforms in every revision", () => {
  for (const at of REVISIONS) {
    for (const method of METHODS.client.keys())
      expect(flawsIn(method, plainResult(method, at), at), `${method} ${at}`).toEqual([]);
  }
});
