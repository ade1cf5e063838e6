// `npm start`: checks a faulty server, then settles a dispute with it. All on loopback.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { check, recordHttp, renderReport, settle, startDemo } from "mcp-witness";

const color = Boolean(process.stdout.isTTY) && !process.env.NO_COLOR;
const heading = (text) =>
  console.log(`\n━━ ${text} ${"━".repeat(Math.max(0, 76 - text.length))}\n`);
const show = async (report) => console.log(await renderReport(report, "terminal", { color }));

async function checkAServer() {
  heading("1. check: the demo server, with two faults switched on");
  const demo = await startDemo({ faults: ["http/notification-202", "http/foreign-origin"] });
  await show(await check(demo.url, { quick: true }));
  await demo.close();
}

/** A client like most: it writes its header names in lower case. */
async function beAClient(url) {
  const headers = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  const post = async (message) => {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    const answer = await fetch(url, { method: "POST", headers, body });
    await answer.text();
    console.log(`  ${message.method.padEnd(26)} → ${answer.status}`);
    return answer;
  };
  const clientInfo = { name: "shop-assistant", version: "2.1.0" };
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
  const greeting = await post({ id: 1, method: "initialize", params });
  headers["mcp-session-id"] = greeting.headers.get("mcp-session-id");
  headers["mcp-protocol-version"] = params.protocolVersion;
  await post({ method: "notifications/initialized" });
  await post({ id: 2, method: "tools/list" });
}

async function settleADispute(folder) {
  heading("2. record: a client and a server fail together");
  const capture = join(folder, "dispute.jsonl");
  const demo = await startDemo({ faults: ["http/header-name-case"] });
  const recorder = await recordHttp({ url: demo.url }, { out: capture });
  await beAClient(recorder.url);
  await recorder.close();

  heading("3. settle: whose fault is it?");
  await show(await settle(capture, { against: { url: demo.url } }));
  await demo.close();
}

const folder = mkdtempSync(join(tmpdir(), "mcp-witness-"));
try {
  await checkAServer();
  await settleADispute(folder);
} finally {
  rmSync(folder, { recursive: true });
}
console.log("Now try your own server: node bin/mcp-witness.js check <url>");
