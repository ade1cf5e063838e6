// `check` beside the official conformance suite, and what it asks of a server.
// Each time is that of a whole process, from its start to its exit.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { readCapture, startDemo } from "../dist/index.js";
import { SERVERS } from "../test/support/servers/index.js";
import { delayed } from "./support/delay.js";
import { inFolder, inTurns, measured } from "./support/measure.js";
import { official, recentNode } from "./support/suite.js";

const [LEGACY, MODERN] = ["2025-11-25", "2026-07-28"];
const ROUND_TRIP_MS = 100;
const bin = fileURLToPath(new URL("../bin/mcp-witness.js", import.meta.url));
const seconds = (value) => `${value.toFixed(2)} s`;

async function withServer([program, ...args], work) {
  const server = spawn(program, args, { stdio: ["ignore", "pipe", "ignore"] });
  try {
    const [url] = await once(createInterface(server.stdout), "line");
    return await work(url);
  } finally {
    server.kill();
  }
}

async function ours(args, node) {
  const usage = await measured(["check", ...args], node);
  if (usage.code > 1) throw new Error(`check reached no verdict:\n${usage.stdout}`);
  return usage;
}

const besideTheSuite =
  ({ revision, distant, turns, share }) =>
  () =>
    withServer(SERVERS.sdk2("http"), async (near) => {
      const url = distant ? await delayed(near, ROUND_TRIP_MS) : near;
      const args = [...(distant ? [] : ["--quick"]), "--revision", revision, url];
      // The server warms up, and Node compiles us, before anything is timed.
      await ours(["--quick", near], recentNode());
      const [we, they] = await inTurns(
        turns,
        async () => (await ours(args, recentNode())).seconds,
        () => official(url, revision),
      );
      const what = distant ? `\`check\`, ${ROUND_TRIP_MS} ms of round trip` : "`check --quick`";
      return {
        what: `${what}, ${revision}`,
        measured: `${(we / they).toFixed(2)} of the official suite's time (${seconds(we)} and ${seconds(they)})`,
        target: String(share),
        met: we <= share * they,
      };
    });

const sessionsOpened = (url) =>
  inFolder(async (folder) => {
    const capture = join(folder, "check.jsonl");
    await ours(["--capture", capture, url]);
    const { frames } = await readCapture(capture);
    const headers = frames.flatMap(({ kind, headers }) => (kind === "response" ? headers : []));
    return new Set(headers.filter(([name]) => /^mcp-session-id$/i.test(name)).map(([, id]) => id))
      .size;
  });

async function sessions() {
  const demo = await withServer([process.execPath, bin, "demo", "serve"], sessionsOpened);
  const everything = await withServer(SERVERS.everything("http"), sessionsOpened);
  return {
    what: "Sessions that a default `check` opens",
    measured: `${demo} on the demo, ${everything} on server-everything`,
    target: "at most 15",
    met: Math.max(demo, everything) <= 15,
  };
}

/** A quick check of the demo with these tools on one page. */
async function withTools(count, description, args = []) {
  const listing = (index) => ({
    name: `tool_${index}`,
    description,
    inputSchema: {
      type: "object",
      properties: { [`key_${index}`]: { type: "string" }, limit: { type: "integer", minimum: 1 } },
    },
    annotations: { readOnlyHint: true },
  });
  const setup = (definition) => {
    const run = () => ({ content: [] });
    definition.tools = Array.from({ length: count }, (_, at) => ({ listing: listing(at), run }));
    definition.pageSize = count;
  };
  const demo = await startDemo({ modules: [{ name: "many-tools", setup }] });
  try {
    return await ours(["--quick", ...args, demo.url]);
  } finally {
    await demo.close();
  }
}

async function manyTools() {
  const time = (count) => async () => (await withTools(count, "Looks up a record.")).seconds;
  const [few, many] = await inTurns(1, time(500), time(5000));
  return {
    what: "`check --quick`, 5,000 tools on one page",
    measured: `${(many / few).toFixed(1)} times as long as 500 (${seconds(many)} and ${seconds(few)})`,
    target: "10 times",
    met: many <= 10 * few,
  };
}

async function largeList() {
  const usage = await withTools(52_000, "x".repeat(1000), [
    "--revision",
    LEGACY,
    "--timeout",
    "60",
  ]);
  return {
    what: `\`check --quick\`, a \`tools/list\` of 60 MiB, ${LEGACY}`,
    measured: `${seconds(usage.seconds)}, ${Math.round(usage.megabytes)} MB`,
    target: "15 s, 1000 MB",
    met: usage.seconds < 15 && usage.megabytes < 1000,
  };
}

export const rows = {
  "quick-legacy": besideTheSuite({ revision: LEGACY, turns: 5, share: 0.4 }),
  "quick-modern": besideTheSuite({ revision: MODERN, turns: 3, share: 0.4 }),
  "distant-legacy": besideTheSuite({ revision: LEGACY, distant: true, turns: 3, share: 0.3 }),
  "distant-modern": besideTheSuite({ revision: MODERN, distant: true, turns: 1, share: 0.2 }),
  sessions,
  "many-tools": manyTools,
  "large-list": largeList,
};
