import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const ENTRIES = ["index", "assert", "workarounds"];

/** The names that a built copy of the package offers to programs, by kind. */
export async function surfaceOf(root) {
  const run = (...args) =>
    execFileSync(process.execPath, [join(root, "bin/mcp-witness.js"), ...args], {
      encoding: "utf8",
    });
  const load = (entry) => import(pathToFileURL(join(root, `dist/${entry}.js`)).href);
  const switches = (kind) => JSON.parse(run("demo", kind, "--format", "json")).map((s) => s.name);
  const { listChecks, coverage } = await load("index");
  const exported = await Promise.all(
    ENTRIES.map(async (entry) => Object.keys(await load(entry)).map((name) => `${entry} ${name}`)),
  );
  return {
    checks: (await listChecks()).map(({ id }) => id),
    clauses: (await coverage()).clauses.map(({ id }) => id),
    faults: switches("faults"),
    freedoms: switches("freedoms"),
    modules: switches("modules"),
    scenarios: run("probe", "--help")
      .split("Scenarios:")[1]
      .match(/(?<=^ {2})\S+/gm),
    exports: exported.flat(),
    flags: flagsIn(run("completion", "fish")),
  };
}

/** The completion script has a line for each flag of each command, so one process lists them all. */
function flagsIn(script) {
  return script.split("\n").flatMap((line) => {
    const [, condition, flag] = /-n (['"].*?['"]) .*?-l (\S+)/.exec(line) ?? [];
    return flag ? `${condition.slice(1, -1).split(" ").slice(1).join(" ")} --${flag}`.trim() : [];
  });
}
