import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const bin = fileURLToPath(new URL("../../bin/mcp-witness.js", import.meta.url));
const HOOK = `import { writeSync } from "node:fs";
process.on("exit", () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

/** Runs the real command, and says what it took. */
export async function measured(args) {
  const start = performance.now();
  const hook = `data:text/javascript,${encodeURIComponent(HOOK)}`;
  const child = spawn(process.execPath, ["--import", hook, bin, ...args], {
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
