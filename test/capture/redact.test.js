import fc from "fast-check";
import { expect, test } from "vitest";
import { fromBuffer } from "../../src/capture/bytes.ts";
import { redactFrames, Redactor, redactorFor } from "../../src/capture/redact.ts";
import { joined } from "../support/captures.js";

const request = (rest) => ({
  at: 0,
  channel: 1,
  kind: "request",
  method: "POST",
  url: "http://h/",
  headers: [],
  ...rest,
});

test.each([
  ["Authorization", "Bearer abc.def-123456", "Bearer REDACTED-1"],
  ["authorization", "Basic dTpw", "Basic REDACTED-1"],
  ["Authorization", "no-scheme-123", "REDACTED-1"],
  ["X-Api-Key", "k", "REDACTED-1"],
  ["Cookie", "a=one; b=two; c=one", "a=REDACTED-1; b=REDACTED-2; c=REDACTED-1"],
  ["Set-Cookie", "sid=s3; Path=/; HttpOnly", "sid=REDACTED-1; Path=/; HttpOnly"],
  ["Location", "http://h/cb?code=xyz&state=1", "http://h/cb?code=REDACTED-1&state=1"],
])("%s: %s", (name, value, redacted) => {
  expect(new Redactor().headers([[name, value]])).toEqual([[name, redacted]]);
});

test.each([
  ["WWW-Authenticate", 'Bearer resource_metadata="http://h/.well-known/x"'],
  ["Mcp-Session-Id", "0123456789abcdef"],
  ["Idempotency-Key", "0123456789abcdef"],
  ["Access-Control-Allow-Credentials", "true"],
  ["Authorization", "Bearer"],
  ["Authorization", "Bearer mcp-witness-invalid"],
  ["Authorization", "Bearer REDACTED-7"],
])("leaves %s: %s", (name, value) => {
  expect(new Redactor().headers([[name, value]])).toEqual([[name, value]]);
});

test("a token keeps one placeholder from its issue to its use and its echo", () => {
  const frames = redactFrames([
    request({
      headers: [["Content-Type", "application/x-www-form-urlencoded"]],
      text: "grant_type=authorization_code&code=c0de&client_secret=hunter2hunter2",
    }),
    { at: 0, channel: 1, kind: "data", text: '{"access_token": "tok/en+12345","expires_in":60}' },
    request({
      url: "http://me:pw@h/mcp?q=1&t=tok%2Fen%2B12345",
      headers: [["Authorization", "Bearer tok/en+12345"]],
      text: '{"echo":"tok\\/en+12345"}',
    }),
  ]);
  expect(frames).toMatchObject([
    { text: "grant_type=authorization_code&code=REDACTED-1&client_secret=REDACTED-2" },
    { text: '{"access_token": "REDACTED-3","expires_in":60}' },
    {
      url: "http://me:REDACTED-4@h/mcp?q=1&t=REDACTED-3",
      headers: [["Authorization", "Bearer REDACTED-3"]],
      text: '{"echo":"REDACTED-3"}',
    },
  ]);
});

test("a mirrored header still agrees with its body", () => {
  for (const value of ["abc", "long-secret-value", "two words here"]) {
    const sent = request({ headers: [["Mcp-Param-Api-Key", value]], text: JSON.stringify(value) });
    const [{ headers, text }] = new Redactor().frame(sent);
    expect(headers[0][1]).toBe(JSON.parse(text));
  }
});

test("ordinary messages stay as they are", () => {
  const text =
    '{"params":{"_meta":{"progressToken":"p-12345678"},"uri":"x://a?key=1&code=2","t":"x://a?token={token}","properties":{"access_token":{"type":"string"}}}}';
  expect(new Redactor().text(text)).toBe(text);
});

test("a command's secrets go, and its other arguments stay", () => {
  const command = ["srv", "--api-key", "k1", "--token=k2", "--token-file", "f", "pg://u:k3@h/db"];
  expect(new Redactor().value({ command }).command.join(" ")).toBe(
    "srv --api-key REDACTED-1 --token=REDACTED-2 --token-file f pg://u:REDACTED-3@h/db",
  );
});

test("a report loses a secret even ahead of the header that reveals it", () => {
  const report = { message: "refused abcdefgh1", headers: [["Authorization", "Bearer abcdefgh1"]] };
  expect(JSON.stringify(new Redactor().value(report))).not.toContain("abcdefgh1");
});

test("a secret that is also one of a report's own words leaves the report readable", () => {
  const result = { check: "server/x", party: "server", message: "server" };
  expect(new Redactor(["server"]).value(result)).toEqual({ ...result, message: "REDACTED-1" });
});

test.each([
  ["Not for sk-0123456… today", "Not for REDACTED-1… today"],
  ["body: sk-0123456789ab", "body: REDACTED-1"],
  ["…789abcdefghij was refused", "…REDACTED-1 was refused"],
  ["sk-0123456 is another key", "sk-0123456 is another key"],
])("a secret that a message cuts short: %s", (text, redacted) => {
  expect(new Redactor(["sk-0123456789abcdefghij"]).text(text)).toBe(redacted);
});

test("however a stream is cut into frames, the result is the same", () => {
  const stream = Buffer.from(
    'data: {"a":"é sécret-välue-1","refresh_token" : "r-123456789","u":"http://u:pw1@h/?token=t-98765"}\n\nsécret',
  );
  const expected =
    'data: {"a":"é REDACTED-1","refresh_token" : "REDACTED-n","u":"http://u:REDACTED-n@h/?token=REDACTED-n"}\n\nsécret';
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(stream.length), { maxLength: 40, size: "max" }), (cuts) => {
      const ends = [...cuts.sort((a, b) => a - b), stream.length];
      const redactor = new Redactor(["sécret-välue-1"]);
      const frames = ends
        .map((end, at) => fromBuffer(stream.subarray(ends[at - 1] ?? 0, end)))
        .flatMap((bytes) => redactor.frame({ at: 0, channel: 1, kind: "data", ...bytes }));
      frames.push(...redactor.frame({ at: 0, channel: 1, kind: "end", how: "complete" }));
      expect(
        joined(frames, "data")
          .toString()
          .replace(/-[2-4]/g, "-n"),
      ).toBe(expected);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("data is redacted wherever it is shared, whatever its keys, and the original is left alone", () => {
  const text = '{"__proto__":{"note":"a-long-secret"}}';
  const shared = JSON.parse(text);
  const copy = new Redactor(["a-long-secret"]).value([shared, { shared }]);
  const hidden = text.replace("a-long-secret", "REDACTED-1");
  expect(JSON.stringify(copy)).toBe(`[${hidden},{"shared":${hidden}}]`);
  expect(JSON.stringify(shared)).toBe(text);
});

test.each([
  ["postgresql://app:Xk9@vT72mQpL4z@localhost/db", "postgresql://app:REDACTED-1@localhost/db"],
  ["postgresql://app:Ab3/dE9fGh27Kq@localhost/db", "postgresql://app:REDACTED-1@localhost/db"],
  ["Server=db;User Id=sa;Password=Zq8!wR4tY7uP", "Server=db;User Id=sa;Password=REDACTED-1"],
  ["http://localhost:3000/@scope/name", "http://localhost:3000/@scope/name"],
])("the argument %s is written as %s, in a log too", (argument, written) => {
  const command = ["server", argument];
  const report = redactorFor({ command }).value({ command, stderr: `Using ${argument} now` });
  expect(report).toEqual({ command: ["server", written], stderr: `Using ${written} now` });
});

test("a secret with an apostrophe is found in a shell line", () => {
  const line = "env 'DB_PASSWORD=Tr0ub'\\''4dor&3xyzQ' server";
  expect(new Redactor(["Tr0ub'4dor&3xyzQ"]).text(line)).toBe("env 'DB_PASSWORD=REDACTED-1' server");
});

test.each(["", "a", "ab"])("a secret is found within Base64, after %j", (before) => {
  const secret = "ATATT3xFfGF0q7Zr2Lm9Kd";
  const encoded = btoa(`${before}me@example.com:${secret} and more`);
  const [head, tail] = new Redactor([secret]).text(encoded).split("REDACTED-1");
  expect(head.length + tail.length).toBeLessThanOrEqual(encoded.length - secret.length);
});

test("the password of an example in a description is not searched for elsewhere", () => {
  const redactor = new Redactor();
  expect(redactor.text("Such as postgres://user:password@localhost/db")).toContain("REDACTED-1");
  expect(redactor.text('{"name":"reset_password"}')).toBe('{"name":"reset_password"}');
});
