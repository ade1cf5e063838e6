// npm run hosts:agreement -- [--scratch DIR] [--host NAME]… [SERVER…]
// Runs `hosts --run` on published servers, and says where profile and run differ.
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { recentNode } from "../../test/support/outside.js";
import { namespaceProblem } from "../namespaces.js";
import { root } from "../source.js";
import { RUNS } from "../survey/servers.js";
import { withPart } from "./matrix.js";
import { HOSTS, install, runIsolated } from "./scratch.js";

const SERVERS = [
  "@modelcontextprotocol/server-everything",
  "@modelcontextprotocol/server-filesystem",
  "@modelcontextprotocol/server-memory",
  "@modelcontextprotocol/server-github",
  "@antv/mcp-server-chart",
  "@cyanheads/git-mcp-server",
  "@notionhq/notion-mcp-server",
  "@playwright/mcp",
  "chrome-devtools-mcp",
  "firecrawl-mcp",
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { scratch: { type: "string" }, host: { type: "string", multiple: true } },
});
if (namespaceProblem()) throw new Error(namespaceProblem());
const scratch = resolve(values.scratch ?? join(root, ".interop/hosts"));
const ids = values.host ?? Object.keys(HOSTS);
const unknown = [
  ...ids.filter((id) => !HOSTS[id]),
  ...positionals.filter((name) => !SERVERS.includes(name)),
];
if (unknown.length > 0) {
  const known = [...Object.keys(HOSTS), ...SERVERS].join(", ");
  console.error(`There is no host or server ${unknown[0]}. Give some of ${known}.`);
  process.exit(2);
}
install(scratch, ids);
const folder = join(scratch, "servers");
if (!existsSync(join(folder, "node_modules"))) {
  mkdirSync(folder, { recursive: true });
  for (const file of ["package.json", "package-lock.json", ".npmrc"])
    cpSync(join(root, "scripts/survey", file), join(folder, file));
  execFileSync("npm", ["ci", "--no-audit", "--no-fund"], { cwd: folder, stdio: ["ignore", 2, 2] });
}

function measure(name) {
  const { id, args, env, calls } = RUNS.find(
    (run) => run.name === name && run.transport === "stdio",
  );
  const installed = join(folder, "node_modules", name);
  const { bin, version } = JSON.parse(readFileSync(join(installed, "package.json"), "utf8"));
  const evidence = join(scratch, "agreement", id);
  const { stdout, stderr } = runIsolated(scratch, [
    ...[join(root, "bin/mcp-witness.js"), "hosts", "--run", "--format", "json"],
    ...["--host", ids.join(), "--evidence", evidence, "--limit", "300"],
    ...(calls === false ? ["--no-calls"] : []),
    ...Object.entries(env).flatMap(([key, value]) => [
      "--env",
      `${key}=${String(value).replace("$HOME", evidence)}`,
    ]),
    ...["--", existsSync(recentNode) ? recentNode : process.execPath],
    ...[join(installed, typeof bin === "string" ? bin : Object.values(bin)[0]), ...args],
  ]);
  const report = stdout && JSON.parse(stdout);
  if (!report || report.problem) throw new Error(`${name}: ${report.problem?.cause ?? stderr}`);
  writeFileSync(join(evidence, "report.json"), stdout);
  return { version, ...report.hosts };
}

const lines = [
  `| Server | Tools | ${ids.join(" | ")} | Only predicted | Only measured |`,
  `|${" --- |".repeat(ids.length + 4)}`,
];
for (const name of positionals.length > 0 ? positionals : SERVERS) {
  const { version, columns, rows, context } = measure(name);
  const measured = rows.flatMap(({ cells }) => cells).filter(({ basis }) => basis === "run");
  const counts = ids.map(
    (id) => measured.flatMap(({ host, losses }) => (host === id ? losses : [])).length,
  );
  const differences = ["onlyPredicted", "onlyMeasured"].map(
    (side) => columns.flatMap(({ run }) => run[side]).length,
  );
  if (differences.some(Boolean)) process.exitCode = 1;
  lines.push(
    `| ${[`\`${name}\` ${version}`, context.tools.length, ...counts, ...differences].join(" | ")} |`,
  );
  console.log(lines.at(-1));
}
if (positionals.length === 0 && !values.host) {
  const manual = join(root, "docs/hosts.md");
  writeFileSync(manual, withPart(readFileSync(manual, "utf8"), "agreement", lines.join("\n")));
}
