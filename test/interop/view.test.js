// The viewer's page in Chromium.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { recordHttp } from "../../src/record/proxy.ts";
import { startLiveViewer } from "../../src/view/live.ts";
import { openChromium } from "../support/browser.js";
import { listening, root, run, scratch } from "../support/command.js";
import { HOSTILE } from "../support/reports.js";
import { startSdkAuthServer, TOKEN } from "../support/sdk-auth.js";
import { SERVERS } from "../support/servers/index.js";
import { Traffic } from "../support/traffic.js";
import { captureOf, openViewer, pageFileOf, toolResult } from "../support/viewer.js";

vi.setConfig({ testTimeout: 240_000 });

async function runClient(file, ...args) {
  const { code, stderr } = await run(process.execPath, [
    join(root, "test/support/clients", file),
    ...args,
  ]);
  expect(code, stderr).toBe(0);
}

test("a session of the official SDK shows live, and later from its capture", async () => {
  const [command, ...args] = SERVERS.everything("http");
  const { url } = await listening(command, args);
  const out = join(scratch(), "session.jsonl");
  const viewer = await startLiveViewer({ file: out });
  const proxy = await recordHttp({ url }, { out, onFrame: viewer.onFrame });
  const browser = await openChromium();
  const live = await openViewer(browser, viewer.url);
  await live.shows(".top").toContain("Recording");
  await runClient("typescript.js", "1", "echo", '{"message":"good morning"}', proxy.url);
  await live.shows("#rows").toMatch(/initialize[^]*tools\/call echo[^]*DELETE/);
  await proxy.close();
  await viewer.close();
  await live.shows(".top").toContain("The recording has ended");

  const file = await pageFileOf(out);
  const { page, stray, shows } = await openViewer(browser, file);
  await shows("aside").toMatch(
    /echo\s+1\s+0%[^]*typescript-sdk-1 1\.0\.0 → mcp-servers\/everything/,
  );
  await page.keyboard.press("/");
  await page.keyboard.type("GOOD morning");
  await shows(".count").toMatch(/^1 of \d+ exchanges/);
  await page.keyboard.press("Enter");
  await shows(".details").toMatch(/text: "Echo: good morning"[^]*mcp-witness replay/);
  await page.keyboard.press("b");
  await shows(".details pre").toMatch(/POST http[^]*HTTP 200[^]*event: message/);
  await page.keyboard.press("c");
  await page.getByRole("button", { name: "Show all" }).click();
  await page.getByLabel("Filter by method").selectOption("tools/list");
  await page.locator(".row").click();
  await shows(".details h2").toMatch(/tools\/call echo\n.*tools\/list/);

  const narrow = await openViewer(browser, file, {
    viewport: { width: 360, height: 700 },
    colorScheme: "dark",
  });
  const scheme = () =>
    narrow.page.evaluate("getComputedStyle(document.documentElement).colorScheme");
  const overflow = () =>
    narrow.page.evaluate("document.querySelector('#app').scrollWidth - innerWidth");
  expect(await scheme()).toBe("dark");
  await narrow.page.getByRole("button", { name: "Light or dark" }).click();
  expect(await scheme()).toBe("light");
  expect(await overflow()).toBe(0);
  await narrow.page.getByRole("button", { name: "Findings and tools" }).click();
  await narrow.page.getByRole("button", { name: "echo", exact: true }).click();
  await narrow.page.locator(".row").click();
  await narrow.shows(".details").toContain("Echo: good morning");
  expect(await overflow()).toBe(0);
  expect([...live.stray, ...stray, ...narrow.stray]).toEqual([]);
});

test("a login shows step by step, without its secrets", async () => {
  const out = join(scratch(), "login.jsonl");
  const proxy = await recordHttp({ url: await startSdkAuthServer() }, { out, redact: false });
  onTestFinished(() => proxy.close());
  await runClient("logs-in.js", "1", proxy.url);
  await proxy.close();
  const file = await pageFileOf(out);
  expect(readFileSync(out, "utf8")).toContain(TOKEN);
  expect(readFileSync(file, "utf8")).not.toContain(TOKEN);
  const { page, stray, shows } = await openViewer(await openChromium(), file);
  await shows("#rows").toMatch(
    /HTTP 401[^]*login: registration[^]*login: authorization[^]*login: token[^]*tools\/list/,
  );
  await page.locator(".row", { hasText: "login: token" }).click();
  await shows(".details").toMatch(/grant_type=authorization_code[^]*access_token: "REDACTED/);
  expect(stray).toEqual([]);
});

test("of 100,000 messages, only the rows in view are drawn, and any can be reached", async () => {
  const traffic = new Traffic();
  const session = traffic.stdio();
  for (let n = 1; n <= 50_000; n++) {
    const answer = n === 43_210 ? toolResult("The ledger is locked", true) : toolResult(`${n}`);
    session.ask("tools/call", { name: `tool_${n % 7}`, arguments: { order: `A-${n}` } }, answer);
  }
  const file = await pageFileOf(captureOf(traffic));
  const { page, stray, shows } = await openViewer(await openChromium(), file);
  await shows(".top").toMatch(/100,?003 messages/);
  await page.keyboard.press("End");
  await shows(".row[aria-selected=true]").toContain("A-50000");
  expect(await page.locator("*").count()).toBeLessThan(2000);
  await page.keyboard.press("n");
  await shows(".details").toMatch(/The ledger is locked[^]*A-43210/);
  await page.locator("#rows").evaluate((rows) => rows.scrollTo(0, rows.scrollHeight / 2));
  await shows("#rows").toContain("A-25000");
  await page.getByLabel("Search the exchanges").fill("A-31337");
  await shows(".count").toMatch(/^1 of 50,?002/);
  expect(stray).toEqual([]);
});

test("with hostile text in every field, no script runs and no request leaves", async () => {
  const text = `</script><!-- ${HOSTILE}`;
  const traffic = new Traffic();
  traffic.header.notes.push(text);
  const url = `http://127.0.0.1:3000/mcp?${text}`;
  const sessions = [
    traffic.http("2025-11-25", { url, handshake: false }),
    traffic.stdio("2025-11-25", { handshake: false }),
  ];
  traffic.frames.at(-1).command = [text];
  for (const session of sessions) {
    const info = { name: text, version: text };
    const start = { protocolVersion: text, capabilities: { tools: {} } };
    session.ask(
      "initialize",
      { ...start, clientInfo: info },
      { result: { ...start, serverInfo: info } },
    );
    session.ask("tools/list", {}, { result: { tools: [{ name: text, description: text }] } });
    const headers = { [text]: text };
    for (const isError of [true, false, true, false, true])
      session.ask("tools/call", { name: text, arguments: headers }, toolResult(text, isError), {
        headers,
        answerHeaders: headers,
      });
    session.ask(text, { uri: `javascript:${text}` }, { error: { code: text, message: text } });
    session.send(text);
  }
  sessions[1].add({ kind: "stderr", text });
  const file = await pageFileOf(captureOf(traffic));
  // Without its policy, the page has only its escaping to rely on.
  writeFileSync(file, readFileSync(file, "utf8").replace(/<meta http-equiv[^>]*>/, ""));
  const { page, stray, shows } = await openViewer(await openChromium(), file);
  const intruders = () =>
    page
      .locator("#app :is(script, img, select:not([aria-label]), a:not([href^='https://']))")
      .count();
  for (const pane of ["aside", "#rows"]) await shows(pane).toContain("<script>document.title");
  const rows = await page.locator(".row").count();
  for (const mode of ["Home", "b"]) {
    await page.keyboard.press(mode);
    for (let row = 0; row < rows; row++) {
      expect(await intruders()).toBe(0);
      await page.keyboard.press(mode === "b" ? "k" : "j");
    }
    await shows(".details").toContain("<script>document.title");
  }
  expect(await page.title()).toBe("session.jsonl · mcp-witness");
  expect(stray).toEqual([]);
});
