// Runs our login as the client under the official suite's auth/ scenarios, and prints a table.
// The suite needs Node 22. Usage: node scripts/login-conformance.js [SCENARIO…]
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const peer = process.env.MCP_WITNESS_PEER ?? here("../bench/peer");
const suite = join(peer, "node_modules/@modelcontextprotocol/conformance/dist/index.js");
const NOT_BUILT = /dpop|wif-|enterprise-managed/;

if (!existsSync(suite)) {
  const install = ["install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"];
  execFileSync("npm", install, { cwd: peer, stdio: ["ignore", "ignore", "inherit"] });
}

function conformance(...args) {
  const env = {
    ...process.env,
    NO_COLOR: "1",
    PATH: `${join(process.execPath, "..")}:${process.env.PATH}`,
  };
  return spawnSync(process.execPath, [suite, ...args], { encoding: "utf8", cwd: here("."), env });
}

const named = process.argv.slice(2);
const listed = conformance("list", "--client").stdout.match(/auth\/[\w-]+/g);
if (!listed) throw new Error("The suite listed no scenario. It needs Node 22 or later.");

console.log("| Scenario | Result |\n| --- | --- |");
for (const scenario of named.length > 0 ? named : listed) {
  if (named.length === 0 && NOT_BUILT.test(scenario)) {
    console.log(`| \`${scenario}\` | not supported |`);
    continue;
  }
  const run = ["--command", "node login-conformance-client.js", "--scenario", scenario];
  const { status, stdout, stderr } = conformance("client", ...run, "--timeout", "120000");
  console.log(`| \`${scenario}\` | ${status === 0 ? "pass" : "fail"} |`);
  if (status === 0) continue;
  console.error(stdout + stderr);
  process.exitCode = 1;
}
