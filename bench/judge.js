// How fast `judge` reads a capture, and in how much memory: the real command, with every rule.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { measured } from "./support/measure.js";

const CALLS_IN_SESSION = 497;
const SESSIONS_AT_ONCE = 10;
const VERSION = "2025-11-25";
const tool = {
  name: "get_order",
  description: "Looks an order up.",
  inputSchema: { type: "object", properties: { id: { type: "string" } }, required: ["id"] },
};

/** The exchanges of one session, as pairs of what is sent and its result. */
function* session() {
  const peer = { name: "bench", version: "1.0.0" };
  const hello = { protocolVersion: VERSION, capabilities: {}, clientInfo: peer };
  yield [
    { id: 0, method: "initialize", params: hello },
    { protocolVersion: VERSION, capabilities: { tools: {} }, serverInfo: peer },
  ];
  yield [{ method: "notifications/initialized" }];
  yield [{ id: 1, method: "tools/list" }, { tools: [tool] }];
  for (let id = 2; id <= CALLS_IN_SESSION + 2; id++) {
    const params = { name: tool.name, arguments: { id: `order-${id}` } };
    yield [
      { id, method: "tools/call", params },
      { content: [{ type: "text", text: `Order ${id} has left the warehouse.` }] },
    ];
  }
}

/** Streamable HTTP, with half of the answers as JSON and half as event streams. */
function framesOf([message, result], sessionId, channel) {
  const later = [
    ["Mcp-Session-Id", sessionId],
    ["MCP-Protocol-Version", VERSION],
  ];
  const headers = [
    ["Host", "127.0.0.1:3000"],
    ["User-Agent", "bench"],
    ["Content-Type", "application/json"],
    ["Accept", "application/json, text/event-stream"],
    ...(message.id === 0 ? [] : later),
  ];
  const text = JSON.stringify({ jsonrpc: "2.0", ...message });
  const answer = JSON.stringify({ jsonrpc: "2.0", id: message.id, result });
  const streamed = message.id % 2 === 1;
  const type = ["Content-Type", streamed ? "text/event-stream" : "application/json"];
  return [
    { kind: "request", method: "POST", url: "http://127.0.0.1:3000/mcp", headers, text },
    { kind: "response", status: result ? 200 : 202, headers: result ? [type, later[0]] : [] },
    ...(result ? [{ kind: "data", text: streamed ? `data: ${answer}\n\n` : answer }] : []),
    { kind: "end", how: "complete" },
  ].map((frame) => `${JSON.stringify({ at: channel, channel, ...frame })}\n`);
}

export function writeCapture(path, messages) {
  const header = {
    kind: "mcp-witness-capture",
    format: 1,
    source: "record",
    startedAt: new Date().toISOString(),
  };
  writeFileSync(path, `${JSON.stringify({ ...header, redacted: true, blind: [], notes: [] })}\n`);
  for (let written = 0, channel = 0; written < messages;) {
    const lines = [];
    const ids = Array.from({ length: SESSIONS_AT_ONCE }, () => crypto.randomUUID());
    for (const step of session()) {
      for (const id of ids) lines.push(...framesOf(step, id, ++channel));
      written += ids.length * step.length;
    }
    appendFileSync(path, lines.join(""));
  }
}

async function measure(capture, messages) {
  writeCapture(capture, messages);
  const { stdout, ...usage } = await measured(["judge", "--format", "json", capture]);
  const read = Number(/([\d,]+) messages/.exec(JSON.parse(stdout).method)[1].replaceAll(",", ""));
  if (read < messages) throw new Error(`judge read only ${read} of ${messages} messages`);
  return usage;
}

/** What no judge can go below: a process that only parses each frame and the message in it. */
function parsingAlone(capture) {
  const program = `for (const line of fs.readFileSync(process.argv[1], "utf8").trim().split("\\n")) {
    const { text } = JSON.parse(line);
    if (text) JSON.parse(text.replace(/^data:/, ""));
  }`;
  const start = performance.now();
  execFileSync(process.execPath, ["--eval", program, capture]);
  return (performance.now() - start) / 1000;
}

export default async function bench() {
  const folder = mkdtempSync(join(tmpdir(), "mcp-witness-"));
  try {
    const capture = join(folder, "capture.jsonl");
    const small = await measure(capture, 100_000);
    const floor = parsingAlone(capture);
    const large = await measure(capture, 1_000_000);
    const ratio = large.seconds / small.seconds;
    return [
      {
        what: "judge, 100,000 messages",
        measured: `${small.seconds.toFixed(1)} s; parsing their JSON alone ${floor.toFixed(1)} s`,
        target: "under 3 s",
        met: small.seconds < 3,
      },
      {
        what: "judge, a million messages: peak memory",
        measured: `${Math.round(large.megabytes)} MB`,
        target: "under 300 MB",
        met: large.megabytes < 300,
      },
      {
        what: "judge, a million messages: time",
        measured: `${large.seconds.toFixed(1)} s, ${ratio.toFixed(1)} times as long`,
        target: "about 10 times as long",
        met: ratio < 12,
      },
    ];
  } finally {
    rmSync(folder, { recursive: true });
  }
}
