// Runs the official conformance suite, which needs Node 22. It is installed on first use.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const peer = process.env.MCP_WITNESS_PEER ?? here("../bench/peer");
const suite = join(peer, "node_modules/@modelcontextprotocol/conformance/dist/index.js");

export async function conformance(...args) {
  if (!existsSync(suite)) {
    const install = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"];
    execFileSync("npm", install, { cwd: peer, stdio: ["ignore", "ignore", "inherit"] });
  }
  const env = {
    ...process.env,
    NO_COLOR: "1",
    PATH: `${join(process.execPath, "..")}:${process.env.PATH}`,
  };
  const child = spawn(process.execPath, [suite, ...args], { cwd: here("."), env });
  const [stdout, stderr, [status]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { status, stdout, stderr };
}
