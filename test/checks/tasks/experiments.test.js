import { join } from "node:path";
import { expect, it } from "vitest";
import { check } from "../../../src/api/check.ts";
import { root } from "../../support/command.js";
import { checkDemo, resultOf, verdicts } from "../../support/demo.js";

const options = { revision: "2025-11-25", only: ["tasks"] };
const everything = {
  command: [
    process.execPath,
    join(root, "node_modules/@modelcontextprotocol/server-everything/dist/index.js"),
  ],
};
const unpassed = ({ results }) =>
  results.filter(({ verdict }) => verdict !== "pass").map(({ check }) => check);

it.each(["http", "stdio"])("passes the demo's tasks over %s", async (transport) => {
  const report = await checkDemo(transport, { modules: ["tasks"] }, { ...options, quick: true });
  expect(unpassed(report)).toEqual([
    "tasks/asked-as-declared",
    "tasks/progress-stops",
    "tasks/undeclared-ignored",
  ]);
  expect(verdicts(report)).toEqual([]);
});

it("starts no task of a tool that may write, unless allowed", async () => {
  const report = await check(everything, { ...options, quick: true });
  expect(resultOf(report, "tasks/listed")).toMatchObject({
    verdict: "skip",
    unlock: "--allow-tool NAME",
  });
  expect(report.calls.map(({ tool }) => tool)).not.toContain("simulate-research-query");
}, 60_000);

it("follows a task of server-everything to its result", async () => {
  const report = await check(everything, { ...options, allowTools: ["simulate-research-query"] });
  expect(verdicts(report)).toEqual([
    "fail tasks/id-from-params",
    "fail tasks/required-refused",
    "warn tasks/forbidden-refused",
  ]);
  for (const id of ["created", "ids", "listed", "result", "related", "statuses", "cancellation"]) {
    expect(resultOf(report, `tasks/${id}`).verdict, id).toBe("pass");
  }
}, 60_000);
