// The official conformance suite, which `check` is timed beside.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { inFolder } from "./measure.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const home = process.env.MCP_WITNESS_PEER ?? here("../peer");
const suite = join(home, "node_modules/@modelcontextprotocol/conformance/dist/index.js");

/** The Node on which both programs run. */
export function recentNode() {
  if (parseInt(process.versions.node) >= 22) return process.execPath;
  const node = join(process.env.MCP_WITNESS_INTEROP ?? here("../../.interop"), "bin/node");
  if (existsSync(node)) return node;
  throw new Error(
    "The official suite needs Node 22 or later. Run this with it, or: micromamba create -y -p ./.interop -c conda-forge mcp=1.28.1 'nodejs>=22'",
  );
}

/** The seconds that it takes on this server. */
export function official(url, revision) {
  if (!existsSync(suite)) {
    const install = ["install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"];
    execFileSync("npm", install, { cwd: home, stdio: ["ignore", "ignore", "inherit"] });
  }
  return inFolder(async (cwd) => {
    const start = performance.now();
    const args = [suite, "server", "--url", url, "--requirements", revision];
    const child = spawn(recentNode(), args, { cwd, stdio: ["ignore", "pipe", "ignore"] });
    const [output] = await Promise.all([text(child.stdout), once(child, "close")]);
    if (!/\d+ passed/.test(output)) throw new Error(`The official suite did not run:\n${output}`);
    return (performance.now() - start) / 1000;
  });
}
