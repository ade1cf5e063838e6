// Probes the official SDKs' clients and three published ones, and prints their matrix.
// Usage: node bench/clients/matrix.js <folder for the reports> [options of matrix]
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { probeClient } from "../../dist/index.js";
import { NODE_HOSTS, PYTHON_HOST } from "../../test/support/hosts.js";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const node = process.execPath;
const [folder, ...options] = process.argv.slice(2);
if (!folder) throw new Error("Name a folder for the reports.");

const sdks = Object.entries({ ...NODE_HOSTS, Python: PYTHON_HOST }).flatMap(([name, command]) => [
  [`${name} handler`, [...command, "listens", "{url}"], ["with a list-changed handler"]],
  [name, [...command, "deaf", "{url}"], ["without a list-changed handler"]],
]);
const mcporter = [
  node,
  here("node_modules/mcporter/dist/cli.js"),
  "--config",
  here("mcporter.json"),
];
const clients = [
  ...sdks,
  ["ai-sdk", [node, here("ai-sdk.js"), "{url}"]],
  ["langchain", [node, here("langchain.js"), "{url}"]],
  ["mcporter", [...mcporter, "list", "--http-url", "{url}", "--allow-http"], ["mcporter list"]],
];

const reports = [];
for (const [name, command, conditions] of clients) {
  const out = join(folder, `${name.toLowerCase().replace(/\W+/g, "-")}.json`);
  const { durationMs, problem } = await probeClient(command, { out, conditions });
  console.error(`${name}: ${problem?.cause ?? `${(durationMs / 1000).toFixed(1)} s`}`);
  reports.push(out);
}
const args = [here("../../bin/mcp-witness.js"), "matrix", ...reports, ...options];
process.exitCode = spawnSync(node, args, { stdio: "inherit" }).status;
