// `check` beside the official conformance suite, in turns, on one server built with the SDK 2.x.
// Each figure is a whole process, from its start to its exit.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { startDemo } from "../dist/index.js";
import { SERVERS } from "../test/support/servers/index.js";
import { measured } from "./support/measure.js";

const TURNS = 7;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const suite = here("peer/node_modules/@modelcontextprotocol/conformance/dist/index.js");

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const seconds = (value) => `${value.toFixed(2)} s`;

function recentNode() {
  if (parseInt(process.versions.node) >= 22) return process.execPath;
  const node = join(process.env.MCP_WITNESS_INTEROP ?? here("../.interop"), "bin/node");
  if (existsSync(node)) return node;
  throw new Error(
    "The official suite needs Node 22 or later. Run this with it, or: micromamba create -y -p ./.interop -c conda-forge mcp=1.28.1 'nodejs>=22'",
  );
}

async function official(url, revision, cwd) {
  const start = performance.now();
  const args = [suite, "server", "--url", url, "--requirements", revision];
  const child = spawn(recentNode(), args, { cwd, stdio: ["ignore", "pipe", "ignore"] });
  let output = "";
  child.stdout.on("data", (bytes) => (output += bytes));
  await once(child, "close");
  if (!/\d+ passed/.test(output)) throw new Error(`The official suite did not run:\n${output}`);
  return (performance.now() - start) / 1000;
}

async function ours(...args) {
  const usage = await measured(["check", ...args]);
  if (usage.code > 1) throw new Error(`check reached no verdict:\n${usage.stdout}`);
  return usage;
}

async function inTurns(...runs) {
  const figures = runs.map(() => []);
  for (let turn = 0; turn < TURNS; turn++) {
    for (const [index, run] of runs.entries()) figures[index].push(await run());
  }
  return figures;
}

async function besideThePeer(url, revision, cwd) {
  const [we, they] = (
    await inTurns(
      async () => (await ours("--quick", "--revision", revision, url)).seconds,
      () => official(url, revision, cwd),
    )
  ).map(median);
  return {
    what: `\`check --quick\`, ${revision}`,
    measured: `${seconds(we)}; the official suite ${seconds(they)} (${(we / they).toFixed(2)} of it)`,
    target: "half the suite's time",
    met: we <= they / 2,
  };
}

async function wholeCheck(url) {
  const [runs] = await inTurns(() => ours(url));
  const time = median(runs.map((run) => run.seconds));
  const memory = Math.max(...runs.map((run) => run.megabytes));
  return {
    what: "`check`, both eras",
    measured: `${seconds(time)}, ${memory.toFixed(0)} MB`,
    target: "4.5 s, 150 MB",
    met: time <= 4.5 && memory < 150,
  };
}

async function withTools(count) {
  const listing = (index) => ({
    name: `tool_${index}`,
    description: `Looks up a record of kind ${index}.`,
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
    const [runs] = await inTurns(() => ours("--quick", demo.url));
    return median(runs.map((run) => run.seconds));
  } finally {
    await demo.close();
  }
}

async function manyTools() {
  const [few, many] = [await withTools(500), await withTools(5000)];
  return {
    what: "`check --quick`, 5,000 tools on one page",
    measured: `${seconds(many)}; 500 tools ${seconds(few)} (${(many / few).toFixed(1)} times)`,
    target: "ten times 500 tools",
    met: many <= 10 * few,
  };
}

export default async function measure() {
  if (!existsSync(suite)) {
    const install = ["install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"];
    execFileSync("npm", install, { cwd: here("peer"), stdio: ["ignore", "ignore", "inherit"] });
  }
  const [node, ...args] = SERVERS.sdk2("http");
  const server = spawn(node, args, { stdio: ["ignore", "pipe", "ignore"] });
  const cwd = mkdtempSync(join(tmpdir(), "mcp-witness-"));
  try {
    const [url] = await once(createInterface(server.stdout), "line");
    return [
      await besideThePeer(url, "2025-11-25", cwd),
      await besideThePeer(url, "2026-07-28", cwd),
      await wholeCheck(url),
      await manyTools(),
    ];
  } finally {
    server.kill();
    rmSync(cwd, { recursive: true });
  }
}
