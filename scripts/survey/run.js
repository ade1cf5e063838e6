// Checks published servers, each in namespaces of its own, and prints the table of docs/survey.md.
// npm run survey [-- [--out DIR] [WORD…]]: only the runs whose id holds one of the words.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { recentNode } from "../../test/support/outside.js";
import { inNamespaces, namespaceProblem } from "../namespaces.js";
import { here, installFromConda } from "./packages.js";
import { RUNS } from "./servers.js";
import { table } from "./table.js";

function stop(message) {
  console.error(message);
  process.exit(2);
}

function prepare() {
  const problem = namespaceProblem();
  if (problem) stop(problem);
  const node = existsSync(recentNode) ? recentNode : process.execPath;
  if (node === process.execPath && parseInt(process.versions.node) < 22) {
    stop("Some of the servers need Node 22 or later. Run the survey with one.");
  }
  if (spawnSync("npm", ["ls"], { cwd: here }).status !== 0) {
    execFileSync("npm", ["ci", "--ignore-scripts"], { cwd: here, stdio: ["ignore", 2, 2] });
  }
  return node;
}

function perform(run, folder, node) {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const [program, ...args] = inNamespaces([
    process.execPath,
    join(here, "inside.js"),
    run.id,
    folder,
  ]);
  const env = { PATH: process.env.PATH, SURVEY_NODE: node };
  const { status } = spawnSync(program, args, {
    env,
    stdio: ["ignore", 2, 2],
  });
  if (status !== 0) return { run, faults: ["the run did not finish"] };
  const read = (name) => JSON.parse(readFileSync(join(folder, name), "utf8"));
  const { left, wrote, unreproduced } = read("audit.json");
  const faults = [
    ...left.map((command) => `a process was left behind: ${command}`),
    ...wrote.map((tool) => `${tool} was called, and may write`),
    ...unreproduced.map((check) => `the repro of ${check} shows something else`),
  ];
  return { run, report: read("report.json"), faults };
}

const { values, positionals: words } = parseArgs({
  options: { out: { type: "string" } },
  allowPositionals: true,
});
const runs = RUNS.filter(({ id }) => words.length === 0 || words.some((word) => id.includes(word)));
if (runs.length === 0) stop(`No such run. There are:\n${RUNS.map(({ id }) => id).join("\n")}`);
const node = prepare();
for (const run of runs) if (run.conda) installFromConda(run);
const out = resolve(values.out ?? mkdtempSync(join(tmpdir(), "mcp-witness-survey-")));

const outcomes = runs.map((run) => {
  const outcome = perform(run, join(out, run.id), node);
  const took = outcome.report ? [`${(outcome.report.durationMs / 1000).toFixed(1)} s`] : [];
  console.error(`${run.id}: ${[...took, ...outcome.faults].join("; ")}`);
  return outcome;
});
console.log(table(outcomes.filter(({ report }) => report)));
console.error(`The reports, captures and outputs of the repros are in ${out}`);
process.exitCode = outcomes.some(({ faults }) => faults.length > 0) ? 1 : 0;
