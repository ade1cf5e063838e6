import fc from "fast-check";
import { expect, it } from "vitest";
import { challengeParam, challengesIn } from "../../src/wire/challenge.ts";

const as = (...values) => values.map((value) => ["WWW-Authenticate", value]);

it.each([
  [["Bearer"], ["bearer"]],
  [['Basic realm="a, Digest", BEARER scope=x'], ["basic", "bearer"]],
  [
    ["Negotiate abc/def==", "Bearer"],
    ["negotiate", "bearer"],
  ],
  [['realm="x"'], []],
  [[""], []],
])("finds the schemes of %j", (values, schemes) => {
  expect(challengesIn(as(...values)).map(({ scheme }) => scheme)).toEqual(schemes);
});

it("prefers Bearer's parameter, and reads a URL that lacks its quotes", () => {
  const headers = as('DPoP scope="a", Bearer Scope = "b", resource_metadata=https://a.test/b?c=d');
  expect(challengeParam(headers, "scope")).toBe("b");
  expect(challengeParam(headers, "resource_metadata")).toBe("https://a.test/b?c=d");
});

it("reads back any quoted value", () => {
  const property = fc.property(fc.string(), fc.string(), (realm, scope) => {
    const quote = (text) => `"${text.replace(/["\\]/g, "\\$&")}"`;
    expect(challengeParam(as(`Bearer realm=${quote(realm)}, scope=${quote(scope)}`), "scope")).toBe(
      scope,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
