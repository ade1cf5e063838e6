// What `record` adds to one call: the same requests, in turn, directly and through it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import http from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const WARM_UP = 500;
const CALLS = 3000;
const REVISION = "2026-07-28";
const bin = fileURLToPath(new URL("../bin/mcp-witness.js", import.meta.url));

let lastId = 0;
const call = () =>
  JSON.stringify({
    jsonrpc: "2.0",
    id: ++lastId,
    method: "tools/call",
    params: {
      name: "get_order",
      arguments: { order_id: "A-1001" },
      _meta: {
        "io.modelcontextprotocol/protocolVersion": REVISION,
        "io.modelcontextprotocol/clientCapabilities": {},
      },
    },
  });

function overHttp(url) {
  const agent = new http.Agent({ keepAlive: true });
  const headers = {
    "Content-Type": "application/json",
    Accept: "application/json, text/event-stream",
    Authorization: "Bearer a-token-to-redact",
    "MCP-Protocol-Version": REVISION,
    "Mcp-Method": "tools/call",
    "Mcp-Name": "get_order",
  };
  return async () => {
    const [response] = await once(
      http.request(url, { method: "POST", agent, headers }).end(call()),
      "response",
    );
    let body = "";
    for await (const piece of response) body += piece;
    return body;
  };
}

const overStdio =
  ({ child, nextLine }) =>
  () => (child.stdin.write(`${call()}\n`), nextLine());

async function compare(what, direct, recorded) {
  const times = [[], []];
  for (let round = -WARM_UP; round < CALLS; round++) {
    for (const [index, send] of [direct, recorded].entries()) {
      const began = performance.now();
      const answer = await send();
      if (round >= 0) times[index].push(performance.now() - began);
      if (!answer.includes("Desk lamp")) throw new Error(`The call failed: ${answer}`);
    }
  }
  const [without, through] = times.map((all) => all.sort((a, b) => a - b)[CALLS / 2]);
  return {
    what: `record adds, at the median of ${CALLS} calls ${what}`,
    measured: `${(through - without).toFixed(2)} ms (${without.toFixed(2)} ms without it)`,
    target: "under 1 ms",
    met: through - without < 1,
  };
}

async function record() {
  const folder = mkdtempSync(join(tmpdir(), "mcp-witness-bench-"));
  const children = [];
  const start = (...words) => {
    const child = spawn(process.execPath, [bin, ...words], { stdio: ["pipe", "pipe", "ignore"] });
    children.push({ child, closed: once(child, "close") });
    const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
    return { child, nextLine: async () => (await lines.next()).value };
  };
  const recorder = (name, ...target) => start("record", "--out", join(folder, name), ...target);
  try {
    const url = await start("demo", "serve").nextLine();
    const proxied = await recorder("http.jsonl", url).nextLine();
    const stdio = ["demo", "serve", "--stdio"];
    return [
      await compare("over HTTP", overHttp(url), overHttp(proxied)),
      await compare(
        "on stdio",
        overStdio(start(...stdio)),
        overStdio(recorder("stdio.jsonl", "--", process.execPath, bin, ...stdio)),
      ),
    ];
  } finally {
    for (const { child } of children) child.kill();
    await Promise.all(children.map(({ closed }) => closed));
    rmSync(folder, { recursive: true });
  }
}

export const rows = { latency: record };
