// How much memory and time `export` takes on a long capture that still holds its secrets.
import { createHash } from "node:crypto";
import { appendFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inFolder, measured, underMegabytes } from "./support/measure.js";

const CALLS = 100_000;

function textsOf(id) {
  const params = { name: "get_order", arguments: { id: `order-${id}` } };
  const result = { content: [{ type: "text", text: `Order ${id} has left the warehouse.` }] };
  return [
    JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params }),
    JSON.stringify({ jsonrpc: "2.0", id, result }),
  ];
}

const overHttp = (cookieOf) => (id) => {
  const [call, answer] = textsOf(id);
  const type = ["Content-Type", "application/json"];
  const cookie = createHash("sha256")
    .update(String(cookieOf(id)))
    .digest("base64url");
  const headers = [["Host", "127.0.0.1:3000"], type, ["Cookie", `sid=${cookie}`]];
  return [
    { kind: "request", method: "POST", url: "http://127.0.0.1:3000/mcp", headers, text: call },
    { kind: "response", status: 200, headers: [type] },
    { kind: "data", text: answer },
    { kind: "end", how: "complete" },
  ].map((frame) => ({ channel: id, ...frame }));
};

function overStdio(id) {
  const [call, answer] = textsOf(id);
  return [
    ...(id === 1 ? [{ kind: "spawn", command: ["node", "server.js"] }] : []),
    { kind: "stdin", text: `${call}\n` },
    { kind: "stdout", text: `${answer}\n` },
  ].map((frame) => ({ channel: 1, ...frame }));
}

export async function measure(folder, framesOf, calls) {
  const [capture, har] = [join(folder, "capture.jsonl"), join(folder, "capture.har")];
  const startedAt = new Date().toISOString();
  const header = { kind: "mcp-witness-capture", format: 1, source: "record", startedAt };
  writeFileSync(
    capture,
    `${JSON.stringify({ ...header, redacted: false, blind: [], notes: [] })}\n`,
  );
  for (let first = 1; first <= calls; first += 1000) {
    const ids = Array.from({ length: 1000 }, (_, index) => first + index);
    const frames = ids.flatMap((at) => framesOf(at).map((frame) => ({ at, ...frame })));
    appendFileSync(capture, frames.map((frame) => `${JSON.stringify(frame)}\n`).join(""));
  }
  const usage = await measured(["export", capture, "--out", har]);
  if (usage.code !== 0 || statSync(har).size < statSync(capture).size) {
    throw new Error(`export did not write all ${calls} calls`);
  }
  return usage;
}

export const [fixed, changing] = [overHttp(() => 0), overHttp((id) => id)];
const memory = (how, usage) =>
  underMegabytes(`\`export\`, 100,000 calls ${how}: peak memory`, usage, 200);

export const rows = {
  stdio: () =>
    inFolder(async (folder) => memory("over stdio", await measure(folder, overStdio, CALLS))),
  http: () =>
    inFolder(async (folder) => {
      const steady = await measure(folder, fixed, CALLS);
      const half = await measure(folder, changing, CALLS / 2);
      const full = await measure(folder, changing, CALLS);
      const times = (other) => (full.cpuSeconds / other.cpuSeconds).toFixed(1);
      return [
        memory("over HTTP", steady),
        memory("with a new cookie each", full),
        {
          what: "`export`, 100,000 calls with a new cookie each: CPU time",
          measured: `${times(half)} times that of 50,000, and ${times(steady)} times that with one cookie`,
          target: "linear: about twice that of 50,000",
          met: full.cpuSeconds < 2.4 * half.cpuSeconds,
        },
      ];
    }),
};
