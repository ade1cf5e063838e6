import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const bin = fileURLToPath(new URL("../../bin/mcp-witness.js", import.meta.url));
const HOOK = `import { writeSync } from "node:fs";
process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

/** Runs the real command, and says what it took. */
export async function measured(args, node = process.execPath) {
  const start = performance.now();
  const hook = `data:text/javascript,${encodeURIComponent(HOOK)}`;
  const child = spawn(node, ["--import", hook, bin, ...args], {
    stdio: ["ignore", "pipe", "ignore", "pipe"],
  });
  const [stdout, usage, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stdio[3]),
    once(child, "exit"),
  ]);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(usage);
  return {
    code,
    stdout,
    seconds: (performance.now() - start) / 1000,
    cpuSeconds: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: (maxRSS * 1024) / 1e6,
  };
}

export async function inFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), "mcp-witness-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** The median of what each of the runs returns, when they take turns. */
export async function inTurns(turns, ...runs) {
  const figures = runs.map(() => []);
  for (let turn = 0; turn < turns; turn++) {
    for (const [index, run] of runs.entries()) figures[index].push(await run());
  }
  return figures.map(median);
}

export const underMegabytes = (what, { megabytes }, limit) => ({
  what,
  measured: `${Math.round(megabytes)} MB`,
  target: `under ${limit} MB`,
  met: megabytes < limit,
});
