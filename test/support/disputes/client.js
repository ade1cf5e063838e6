// A client with the usual noise of a real one, whose every step a test can change.
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { recordHttp } from "../../../src/index.ts";
import { bin, scratch, start } from "../command.js";

const KEY = "io.modelcontextprotocol/";
const clientInfo = { name: "till", version: "4.2.0" };
const NOISE = { "User-Agent": "till/4.2", "Accept-Language": "*", "Sec-Fetch-Mode": "cors" };

/** `ask` is the last request, and `steps` may rewrite the list of them. */
function stepsFor({
  revision = "2025-11-25",
  ask = { method: "tools/list" },
  steps = (all) => all,
}) {
  const capabilities = { roots: {} };
  const _meta = {
    [`${KEY}protocolVersion`]: revision,
    [`${KEY}clientInfo`]: clientInfo,
    [`${KEY}clientCapabilities`]: capabilities,
  };
  const messages =
    revision === "2026-07-28"
      ? [{ method: "server/discover" }, ask].map((one, at) => ({
          ...one,
          params: { ...one.params, _meta },
          id: at + 1,
        }))
      : [
          {
            method: "initialize",
            params: { protocolVersion: revision, capabilities, clientInfo },
            id: 1,
          },
          { method: "notifications/initialized" },
          { params: {}, ...ask, id: 2 },
        ];
  return steps(
    messages.map((message) => ({ message: structuredClone({ ...message, jsonrpc: "2.0" }) })),
  );
}

function headersFor({ message, verb }, { revision = "2025-11-25" }, session) {
  const modern = revision === "2026-07-28";
  const all = {
    Accept: verb === "GET" ? "text/event-stream" : "application/json, text/event-stream",
    "Content-Type": message && "application/json",
    ...NOISE,
    "Mcp-Session-Id": session,
    "MCP-Protocol-Version": message?.method === "initialize" ? undefined : revision,
    "Mcp-Method": modern ? message.method : undefined,
    "Mcp-Name": modern ? message.params?.name : undefined,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value));
}

/** `habit(step)` edits `message` and `headers`, or sets `body`, `pauseMs` or `writes`. */
export async function talk(url, client = {}) {
  let session;
  for (const [index, step] of stepsFor(client).entries()) {
    Object.assign(step, { index, headers: headersFor(step, client, session) });
    client.habit?.(step);
    const { verb = "POST", headers, message, body = JSON.stringify(message), pauseMs = 0 } = step;
    await sleep(pauseMs);
    const outgoing = request(url, {
      method: verb,
      headers,
      agent: false,
      signal: AbortSignal.timeout(1500),
    });
    try {
      const [incoming] = await once(outgoing.end(body), "response");
      session ??= incoming.headers["mcp-session-id"];
      await text(incoming);
    } catch {
      return;
    }
  }
}

/** Runs something through the recorder, and returns the capture's path. */
export async function recorded(url, use) {
  const out = join(scratch(), "capture.jsonl");
  const recorder = await recordHttp({ url }, { out, allowOrigins: ["https://till.example"] });
  try {
    await use(recorder.url);
  } finally {
    await recorder.close();
  }
  return out;
}

export const recordedTalk = (url, client) => recorded(url, (through) => talk(through, client));

export async function recordedLines(command, client = {}) {
  const out = join(scratch(), "capture.jsonl");
  const { child, output, done } = start(process.execPath, [
    bin,
    "record",
    "--out",
    out,
    "--",
    ...command,
  ]);
  let asked = 0;
  for (const [index, step] of stepsFor(client).entries()) {
    client.habit?.(Object.assign(step, { index, headers: {} }));
    for (const write of step.writes ?? [`${JSON.stringify(step.message)}\n`]) {
      child.stdin.write(write);
      await sleep(80);
    }
    if (step.message?.id !== undefined && !step.unanswered) asked++;
    const until = Date.now() + (asked === 1 ? 20_000 : 2000);
    while (
      output.stdout.split("\n").length <= asked &&
      child.exitCode === null &&
      Date.now() < until
    )
      await sleep(20);
  }
  child.stdin.end();
  await done;
  return out;
}
