import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { readView } from "../../src/view/read.ts";
import { exchangeText, listText } from "../../src/view/terminal.ts";
import { toolRates } from "../../src/view/tools.ts";
import { fileOf } from "../support/captures.js";
import { witness } from "../support/command.js";
import { HOSTILE } from "../support/reports.js";
import { notification, Traffic } from "../support/traffic.js";
import { captureOf, pageFileOf, toolResult } from "../support/viewer.js";

function mixedSession(transport) {
  const traffic = new Traffic();
  const session = traffic[transport]();
  session.ask("tools/call", { name: "save" }, toolResult("Saved"));
  session.ask("tools/call", { name: "save" }, toolResult("Disk full", true));
  session.ask("prompts/get", { name: "x" }, { error: { code: -32602, message: "No prompt x" } });
  return { traffic, session };
}

test.each(["http", "sse", "stdio"])(
  "on %s, each request gets its own outcome",
  async (transport) => {
    const { entries } = await readView(captureOf(mixedSession(transport).traffic));
    expect(entries.slice(-3)).toMatchObject([
      { method: "tools/call", subject: "save", status: "ok", ms: expect.any(Number) },
      { status: "tool error", error: "Disk full" },
      { status: "error", outcome: "error -32602", error: "No prompt x" },
    ]);
    expect(toolRates(entries)).toMatchObject([{ tool: "save", calls: 2, failed: 1 }]);
  },
);

test("a request without an answer has failed only if the server ended first", async () => {
  const statuses = async (finish) => {
    const { traffic, session } = mixedSession("stdio");
    const [slow, dropped] = [session.request("tools/list"), session.request("tools/list")];
    session.send(slow);
    session.send(dropped);
    session.send(notification("notifications/cancelled", { requestId: dropped.id }));
    finish(session);
    const { entries } = await readView(captureOf(traffic));
    return entries.filter(({ method }) => method === "tools/list").map(({ status }) => status);
  };
  expect(await statuses(() => {})).toEqual(["unknown", "cancelled"]);
  expect(await statuses((one) => one.exit({ code: 1, eof: false }))).toEqual([
    "no answer",
    "cancelled",
  ]);
});

test.each([
  ["<html><title>Error</title><pre>Cannot GET /mcp</pre></html>", "Cannot GET /mcp"],
  ["<html><title>502 Bad Gateway</title></html>", "502 Bad Gateway"],
])("the error page %s says %s", async (body, error) => {
  const { traffic, session } = mixedSession("http");
  session.get({ status: 500, headers: { "Content-Type": "text/html" }, body });
  expect((await readView(captureOf(traffic))).entries.at(-1).error).toBe(error);
});

test("a broken rule is pinned to the exchange that judge names", async () => {
  const { traffic, session } = mixedSession("http");
  session.ask("tools/list", {}, { result: { tools: 7 } });
  const failure = traffic.breaches().find(({ verdict }) => verdict === "fail");
  const { entries } = await readView(captureOf(traffic));
  const pinned = entries.filter(({ breaches }) =>
    breaches?.some(({ check }) => check === failure.check),
  );
  expect(failure.exchanges).toEqual([6]);
  expect(pinned).toMatchObject([{ number: 6, method: "tools/list" }]);
});

test("the command lists, filters and prints, and the command that it offers works", async () => {
  const capture = captureOf(mixedSession("http").traffic);
  const [listed, full, missing] = await Promise.all([
    witness(["view", capture, "--tool", "save", "--status", "failed"]),
    witness(["view", capture, "--search", "DISK full", "--full"]),
    witness(["view", capture, "--exchange", "99"]),
  ]);
  expect(listed.stdout).toMatch(/4 ✖ tools\/call save .*\n +“Disk full”\n\n1 exchange, 1 failed/);
  expect(full.stdout).toMatch(/^✖ Exchange 4[^]*\nSent\n {2}POST [^]*\nReceived\n {2}HTTP 200/);
  expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining("no exchange 99") });
  const offered = /mcp-witness (export .* curl)/.exec(full.stdout)[1];
  expect((await witness(offered.split(" "))).stdout).toContain('"name":"save"');
});

test.skipIf(process.platform === "win32")("only its owner can read the page", async () => {
  const page = await pageFileOf(captureOf(mixedSession("stdio").traffic));
  expect(statSync(page).mode & 0o077).toBe(0);
});

test("a file without traffic is refused", async () => {
  await expect(readView(fileOf('{"log":{"entries":[]}}'))).rejects.toThrow(/MCP|entries|traffic/);
});

test("no text reaches the terminal as a control", async () => {
  const { traffic, session } = mixedSession("stdio");
  session.ask(HOSTILE, { name: HOSTILE }, { error: { code: 1, message: HOSTILE } });
  session.add({ kind: "stderr", text: HOSTILE });
  session.receive(HOSTILE);
  const { entries, overview } = await readView(captureOf(traffic));
  const texts = entries.map((entry) => exchangeText(entry, overview, false));
  const text = listText(entries, overview, false) + texts.join("");
  expect(text).toContain("<script>");
  expect(text).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
});
