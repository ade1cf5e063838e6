import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { harText } from "../../src/capture/har/stream.ts";
import { toHar } from "../../src/capture/har/write.ts";
import { Redactor } from "../../src/capture/redact.ts";
import { captureHeader } from "../../src/capture/writer.ts";
import { scratch, witness } from "../support/command.js";

const header = captureHeader("record", { redacted: false });
const rpc = (message) => JSON.stringify({ jsonrpc: "2.0", ...message });
const JSON_TYPE = ["Content-Type", "application/json"];

const call = (channel, message, result, headers = []) =>
  [
    { kind: "request", method: "POST", url: "http://localhost/mcp", headers, text: rpc(message) },
    { kind: "response", status: 200, headers: [JSON_TYPE] },
    { kind: "data", text: rpc({ id: message.id, result }) },
    { kind: "end", how: "complete" },
  ].map((frame) => ({ at: channel, channel, ...frame }));
const ping = (id) => call(id, { id, method: "ping" }, {});

function fileOf(frames, tail = "") {
  const path = join(scratch(), "capture.jsonl");
  writeFileSync(
    path,
    [header, ...frames].map((line) => `${JSON.stringify(line)}\n`).join("") + tail,
  );
  return path;
}

test("the streamed HAR is the one that toHar gives", async () => {
  const process = [
    { kind: "spawn", command: ["a"] },
    { kind: "stdin", text: "x\n" },
    { kind: "exit", code: 0, signal: null },
    { kind: "stdout", base64: "/w==" },
  ].map((frame) => ({ at: 3, channel: 3, ...frame }));
  const frames = [...ping(1).slice(0, 3), ...ping(2), ...process, ping(1)[3]];
  let text = "";
  for await (const piece of harText(
    header,
    frames.map((frame) => [frame]),
  ))
    text += piece;
  expect(JSON.parse(text)).toEqual(JSON.parse(JSON.stringify(toHar({ header, frames }))));
});

test("a stream that stays open does not hold back the entries after it", async () => {
  let read = 0;
  function* batches() {
    yield ping(1).slice(0, 3);
    for (read = 2; read < 5000; read++) yield ping(read);
  }
  await harText(header, batches()).next();
  expect(read).toBeLessThan(1500);
});

test("a secret is replaced ahead of the header that reveals it, in a file and in a pipe", async () => {
  const token = "k8Jq2mZx91LpQw73";
  const frames = [
    ...call(1, { id: 1, method: "ping" }, { note: token }),
    ...call(2, { id: 2, method: "ping" }, {}, [["Authorization", `Bearer ${token}`]]),
  ];
  const input = [header, ...frames].map((line) => JSON.stringify(line)).join("\n");
  const runs = [
    await witness(["export", fileOf(frames)]),
    await witness(["export", "-"], { input }),
  ];
  for (const { stdout } of runs)
    expect(stdout.match(/REDACTED-1|k8Jq/g)).toEqual(["REDACTED-1", "REDACTED-1"]);
});

test("among many cookies, each of the latest is still found, whole or cut short", () => {
  const redactor = new Redactor();
  const cookie = (n) => `${(n * 2654435761).toString(36)}-Zx91LpQw73k8Jq2m-${n}`;
  for (let n = 1; n <= 900; n++) redactor.headers([["Cookie", `sid=${cookie(n)}`]]);
  expect(redactor.text(`Saw ${cookie(500)}.`)).toBe("Saw REDACTED-500.");
  expect(redactor.text(`Saw ${cookie(900).slice(0, 9)}…`)).toBe("Saw REDACTED-900…");
  expect(redactor.text(`…${cookie(700).slice(4)} came`)).toBe("…REDACTED-700 came");
});

test("damage late in a capture leaves no half of a file", async () => {
  const path = fileOf(Array.from({ length: 500 }, (_, n) => ping(n + 1)).flat(), "oops\n{}\n");
  const { code, stderr } = await witness(["export", path, "--out", `${path}.har`]);
  expect([code, stderr, existsSync(`${path}.har`)]).toEqual([
    2,
    expect.stringContaining("line 2002"),
    false,
  ]);
  expect(readdirSync(join(path, ".."))).toHaveLength(1);
});

test("one exchange is exported with the one that gave it its cursor, and no other", async () => {
  const path = fileOf([
    ...call(1, { id: 1, method: "tools/list" }, { tools: [], nextCursor: "page-2" }),
    ...ping(2),
    ...call(3, { id: 3, method: "tools/list", params: { cursor: "page-2" } }, { tools: [] }),
  ]);
  const exported = (format, n) => witness(["export", path, "--format", format, "--exchange", n]);
  const [curl, http, absent] = await Promise.all([
    exported("curl", "3"),
    exported("http", "3"),
    exported("curl", "9"),
  ]);
  expect(curl.stdout).toContain(`"cursor":"'"$CURSOR"'"`);
  expect(http.stdout).toContain('"cursor":"{{step1.response.body.$.result.nextCursor}}"');
  expect(curl.stdout + http.stdout).not.toMatch(/ping|page-2/);
  expect(absent).toMatchObject({ code: 2, stderr: expect.stringContaining("no exchange 9") });
});
