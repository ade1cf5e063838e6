// How fast `judge` reads a capture, and in how much memory: the real command, with every rule.
import { execFileSync } from "node:child_process";
import { appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inFolder, inTurns, measured, underMegabytes } from "./support/measure.js";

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

const withCapture = (messages, work) =>
  inFolder((folder) => {
    const capture = join(folder, "capture.jsonl");
    writeCapture(capture, messages);
    return work(capture);
  });

export const rows = {
  time: () =>
    withCapture(100_000, async (capture) => {
      const [judging, parsing] = await inTurns(
        3,
        async () => (await measure(capture, 100_000)).seconds,
        () => parsingAlone(capture),
      );
      return {
        what: "`judge`, 100,000 messages",
        measured: `${(judging / parsing).toFixed(1)} times the parsing of their JSON (${judging.toFixed(1)} s and ${parsing.toFixed(1)} s)`,
        target: "3 times",
        met: judging <= 3 * parsing,
      };
    }),
};

export const longRows = {
  million: () =>
    withCapture(1e6, async (capture) =>
      underMegabytes("`judge`, a million messages: peak memory", await measure(capture, 1e6), 300),
    ),
};
