import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { WitnessError } from "../../src/errors.ts";
import { sourceOf } from "../../src/replay/http-file.ts";
import { parseHttpFile } from "../../src/replay/parse.ts";
import { HANDSHAKE } from "./support.js";

const read = (text) =>
  parseHttpFile(text, "a.http").steps.map(({ method, url, headers, body, ...rest }) => ({
    ...rest,
    request: `${sourceOf(method)} ${sourceOf(url)}`,
    headers: headers.map((pair) => pair.map(sourceOf).join(": ")),
    body: body && sourceOf(body),
  }));

describe("the dialect", () => {
  test("requests, with their names, headers and bodies", () => {
    const [first, second, third] = read(HANDSHAKE);
    expect(first).toMatchObject({ name: "init", line: 6, request: "POST {{base}}/mcp" });
    expect(JSON.parse(first.body).method).toBe("initialize");
    expect(second.headers.at(-1)).toBe("Mcp-Session-Id: {{session}}");
    expect(third.name).toBe("List the tools");
  });

  test.each([
    ["a URL alone", "https://example.test/a", "GET https://example.test/a"],
    ["a method in lower case", "post localhost:3000/mcp", "POST localhost:3000/mcp"],
    ["a version", "DELETE {{url}} HTTP/2", "DELETE {{url}}"],
    [
      "a query over lines",
      "GET http://a.test/x\n    ?a=1\n    &b=2",
      "GET http://a.test/x?a=1&b=2",
    ],
    ["a path over lines", "GET http://a.test\n    /x\n    /y HTTP/1.1", "GET http://a.test/x/y"],
  ])("%s", (_, text, request) => expect(read(text)[0].request).toBe(request));

  test("comments stand anywhere, and are not sent", () => {
    const text = `// one\nPOST {{url}}\n# A: 1\nB:2\n\n\n{\n  // "x": 1,\n\n  "y": 2\n}  \n\n# next\n@a = 1\n`;
    expect(read(text)).toMatchObject([{ headers: ["B: 2"], body: '{\n\n  "y": 2\n}' }]);
  });

  test("a pause may have a block of its own", () => {
    const text = "GET {{url}}\n###\n# @pause 1.5\n###\n// @pause 250ms\n# @open\nGET {{url}}";
    expect(read(text)[1]).toMatchObject({ pauseMs: 1750, open: true });
  });

  test("a script sets variables, and what else it does is pointed out", () => {
    const text = `POST {{url}}

{}

> {%
  client.global.set("sid", response.headers.valueOf("Mcp-Session-Id"));
  client.global.set('v', response.body.result["x-y"][0])
%}

<> old.json
###
# @puase 1
GET {{url}}

> {% client.test("x", () => {}) %}`;
    const { steps, variables, warnings } = parseHttpFile(text, "a.http");
    expect(sourceOf(steps[0].body)).toBe("{}");
    expect(variables.map(({ name, value }) => `${name}=${sourceOf(value)}`)).toEqual([
      "sid={{#1.response.headers.Mcp-Session-Id}}",
      'v={{#1.response.body.$.result["x-y"][0]}}',
    ]);
    expect(warnings).toEqual([
      expect.stringMatching(/^a.http:12: @puase/),
      expect.stringMatching(/^a.http:15: Scripts are not run/),
    ]);
  });

  test("line endings make no difference", () => {
    expect(read(HANDSHAKE.replaceAll("\n", "\r\n"))).toEqual(read(HANDSHAKE));
    expect(read(HANDSHAKE.replaceAll("\n", "\r"))).toEqual(read(HANDSHAKE));
  });
});

test.each([
  ['POST {{url}}\nA: 1\n{"a": 1}', "a.http:3: The body begins among the headers."],
  ["POST {{url}}\nAccept application/json", "a.http:2: This line is not a header."],
  ["GET {{url}}\nGET http://a.test/", "a.http:2: This line is not a header."],
  ["\nSome notes about it\nGET {{url}}", "a.http:2: This line is neither a request nor a comment."],
  ["POST\n", "a.http:1: This line is neither a request nor a comment."],
  ["# @pause soon\nGET {{url}}", 'a.http:1: @pause cannot be "soon".'],
  ["# @format 2\nGET {{url}}", "a.http:1: This fixture is in format 2"],
  ["###\ncurl http://a.test/", 'a.http:2: "curl" lines are not supported.'],
  ["GET {{url}}\n\n> {%\nx", "a.http:3: This script never ends."],
  ["POST {{url}}\n\n< ./missing.json", "a.http:3: Cannot read"],
  ["# nothing\n", "a.http holds no request."],
])("a mistake gets its line: %j", (text, message) => {
  expect(() => read(text)).toThrow(message);
});

test("any text is read, or refused with a line that it has", () => {
  const piece = fc.constantFrom(
    ...["###", "# @name a", "# @pause", "@a = {{a}}", "POST {{url}}", "A: b", "", "{", "{{", "}}"],
    ...["> {%", "%}", "< {% %}", "<> x", "  ?a", "//", "\u2028", "GET /"],
  );
  const line = fc.array(fc.oneof(piece, fc.string({ maxLength: 4 })), { maxLength: 2 });
  fc.assert(
    fc.property(fc.array(line, { maxLength: 12 }), (lines) => {
      try {
        read(lines.map((pieces) => pieces.join("")).join("\n"));
      } catch (error) {
        expect(error).toBeInstanceOf(WitnessError);
        expect(Number(/^a.http:(\d+)/.exec(error.message)?.[1] ?? 0)).toBeLessThanOrEqual(
          lines.length,
        );
      }
    }),
    { seed: 3, numRuns: 2000 },
  );
});
