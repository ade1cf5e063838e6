import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { projectWith } from "../support/assert-suites.js";
import { bin, root, run, scratch } from "../support/command.js";
import { demoUrl } from "../support/demo.js";
import { interopModules } from "../support/outside.js";

test("assertConforms works in Jest as it comes", async () => {
  const cwd = projectWith(
    "server.test.js",
    'const { assertConforms } = require("mcp-witness/assert");',
  );
  const jest = [
    join(interopModules, "jest/bin/jest.js"),
    "--json",
    "--testTimeout=60000",
    "--no-watchman",
  ];
  const { stdout } = await run(process.execPath, [...jest, `--cacheDirectory=${scratch()}`], {
    cwd,
  });
  expect(JSON.parse(stdout).testResults[0].assertionResults).toMatchObject([
    { status: "passed" },
    { status: "failed", failureMessages: [expect.stringContaining("content/base64")] },
  ]);
});

/** Runs the action's last step the way a runner does. */
async function runAction(given, cwd, variables) {
  const { inputs, runs } = parse(readFileSync(join(root, "action.yml"), "utf8"));
  const step = runs.steps.at(-1);
  const filled = Object.entries(step.env).map(([name, expression]) => {
    const [, input] = /inputs\.(\S+)/.exec(expression);
    return [name, given[input] ?? inputs[input].default ?? ""];
  });
  const files = { GITHUB_OUTPUT: join(cwd, "output"), GITHUB_STEP_SUMMARY: join(cwd, "summary") };
  const env = { ...Object.fromEntries(filled), ...files, ...variables, GITHUB_ACTION_PATH: root };
  return run("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run], { cwd, env });
}

test("the action fails on a fault, writes every report, and honours a baseline", async () => {
  const cwd = scratch();
  const command = `"${process.execPath}" "${bin}" demo serve --stdio --fault content/base64`;
  const args = "--quick --only 'content/*'";
  expect((await runAction({ command, args }, cwd)).code).toBe(1);
  expect(readdirSync(join(cwd, "mcp-witness-report"))).toHaveLength(5);
  expect(readFileSync(join(cwd, "summary"), "utf8")).toContain("1 MUST is broken");
  const baseline = "known faults.json";
  await runAction({ command, baseline, args: `${args} --update-baseline` }, cwd);
  await runAction({ command, baseline, args }, cwd);
  await runAction({}, cwd);
  expect(readFileSync(join(cwd, "output"), "utf8").match(/\d/g)).toEqual(["1", "0", "0", "2"]);
});

test("the action logs in before it checks", async () => {
  const url = await demoUrl({ modules: ["oauth"] });
  const args = "--quick --revision 2025-11-25 --only auth/junk-token";
  const login = "--client-credentials --client-id demo-client --client-secret-env SECRET";
  const run = (inputs) => runAction(inputs, scratch(), { SECRET: "demo-client-secret" });
  expect((await run({ url, args, login })).code).toBe(0);
  expect((await run({ url, args })).code).toBe(3);
});

test("the action fails on a breaking change, and lists it in the summary", async () => {
  const cwd = scratch();
  const command = `"${process.execPath}" "${bin}" demo serve --stdio`;
  const given = { command, args: "--quick --no-calls --only tools/schema-dialect" };
  const previous = "mcp-witness-report/report.json";
  const gated = { ...given, previous, "fail-on": "breaking" };
  expect((await runAction(gated, cwd)).code).toBe(2);
  await runAction(given, cwd);
  expect((await runAction(gated, cwd)).code).toBe(0);
  const earlier = JSON.parse(readFileSync(join(cwd, previous), "utf8"));
  earlier.offers.tools.push({ name: "retired" });
  writeFileSync(join(cwd, previous), JSON.stringify(earlier));
  expect((await runAction(gated, cwd)).code).toBe(1);
  expect(readFileSync(join(cwd, "summary"), "utf8")).toContain('The tool "retired" was removed.');
});
