// The shell lines of the examples, run as their schedulers would run them.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { startDemo } from "../../src/index.ts";
import { folderOf } from "../replay/support.js";
import { bin, root, run, witness } from "../support/command.js";

const example = (name) => parse(readFileSync(join(root, "examples/fleet", name), "utf8"));

async function project() {
  const demos = [await startDemo(), await startDemo({ faults: ["http/header-name-case"] })];
  onTestFinished(() => Promise.all(demos.map((demo) => demo.close())));
  const mcpServers = { clean: { url: demos[0].url }, faulty: { url: demos[1].url } };
  const cwd = folderOf({ ".mcp.json": JSON.stringify({ mcpServers }) });
  const tools = join(cwd, "node_modules/.bin");
  mkdirSync(tools, { recursive: true });
  symlinkSync(bin, join(tools, "mcp-witness"));
  const base = { PATH: tools + delimiter + process.env.PATH, XDG_CACHE_HOME: cwd };
  return { cwd, sh: (args, env) => run("sh", args, { cwd, env: { ...base, ...env } }) };
}

test("the CI matrix fails in its merge, and only there", async () => {
  const { check, merge } = example("github-matrix.yml").jobs;
  const script = ({ steps }) => ["-ec", steps.findLast((step) => step.run).run];
  const { cwd, sh } = await project();
  for (const shard of check.strategy.matrix.shard) {
    expect((await sh(script(check), { SHARD: shard })).code).toBe(0);
  }
  expect((await sh(script(merge), { GITHUB_STEP_SUMMARY: "summary" })).code).toBe(1);
  expect(readFileSync(join(cwd, "summary"), "utf8")).toContain("faulty");
});

test("the pods of the indexed job make up the whole fleet", async () => {
  const { completions, template } = example("kubernetes-job.yaml").spec;
  const [, ...args] = template.spec.containers[0].command;
  const { cwd, sh } = await project();
  for (let index = 0; index < completions; index++) {
    const env = { JOB_COMPLETION_INDEX: index, CONFIG: ".mcp.json", REPORTS: "reports" };
    expect((await sh(args, env)).code).toBe(0);
  }
  const { problem, fleet } = JSON.parse(
    (await witness(["merge", "reports", "--format", "json"], { cwd })).stdout,
  );
  expect([problem, fleet.servers.map(({ name }) => name)]).toEqual([
    undefined,
    ["clean", "faulty"],
  ]);
});
