// Records the official TypeScript client against faults of the demo, and times `settle` on each.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { recordHttp, startDemo } from "../dist/index.js";

const path = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));
const bin = path("bin/mcp-witness.js");
const client = [path("test/support/clients/typescript.js"), "1", "search_orders", "{}"];
const RUNS = 5;

/** Both programs are meant to fail here, so only their output counts. */
const node = (...args) =>
  new Promise((resolve) => execFile(process.execPath, args, (_, stdout) => resolve(stdout)));

async function overHttp(fault, capture, measure) {
  const demo = await startDemo({ faults: [fault] });
  try {
    const recorder = await recordHttp({ url: demo.url }, { out: capture });
    await node(...client, recorder.url);
    await recorder.close();
    return await measure(["--against", demo.url]);
  } finally {
    await demo.close();
  }
}

async function overStdio(fault, capture, measure) {
  const server = ["--", process.execPath, bin, "demo", "serve", "--stdio", "--fault", fault];
  await node(...client, process.execPath, bin, "record", "--out", capture, ...server);
  return measure(server);
}

async function timed(capture, target) {
  const runs = [];
  while (runs.length < RUNS) {
    const start = performance.now();
    const args = ["settle", "--format", "json", "--out", `${capture}.bundle`, capture, ...target];
    const { settlement } = JSON.parse(await node(bin, ...args));
    if (settlement.party !== "server") throw new Error(`A wrong ruling: ${settlement.ruling}`);
    runs.push({ seconds: (performance.now() - start) / 1000, replays: settlement.replays });
  }
  return runs.sort((a, b) => a.seconds - b.seconds)[RUNS >> 1];
}

const DISPUTES = [
  ["a case-sensitive session header", overHttp, "http/header-name-case"],
  ["a request refused beside a GET stream", overHttp, "http/get-stream-first"],
  ["a request without params, on stdio", overStdio, "jsonrpc/params-optional"],
];

async function disputes() {
  const folder = mkdtempSync(join(tmpdir(), "mcp-witness-"));
  const rows = [];
  try {
    for (const [name, stage, fault] of DISPUTES) {
      const capture = join(folder, `${rows.length}.jsonl`);
      const { seconds, replays } = await stage(fault, capture, (target) => timed(capture, target));
      rows.push({
        what: `settle, ${name}`,
        measured: `${seconds.toFixed(2)} s, ${replays} replays`,
        target: "under 3 s and 60 replays",
        met: seconds < 3 && replays < 60,
      });
    }
    return rows;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const rows = { disputes };
