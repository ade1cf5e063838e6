import { join } from "node:path";
import { expect, it } from "vitest";
import { check } from "../../../src/api/check.ts";
import { intercept, jsonAnswer } from "../../../src/server/demo/wrap.ts";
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

const UNTRIED = {
  "2025-11-25": ["tasks/asked-as-declared", "tasks/progress-stops", "tasks/undeclared-ignored"],
  "2026-07-28": ["tasks/tool-error-completes"],
};

it.for(Object.keys(UNTRIED).flatMap((revision) => ["http", "stdio"].map((on) => [revision, on])))(
  "passes the demo's tasks in %s over %s",
  async ([revision, transport]) => {
    const report = await checkDemo(
      transport,
      { modules: ["tasks"] },
      { ...options, revision, quick: true },
    );
    const results = report.results.filter((result) => result.revision === revision);
    expect(unpassed({ results })).toEqual(UNTRIED[revision]);
    expect(verdicts(report)).toEqual([]);
  },
);

it("asks nothing about tasks of a modern server that does not declare them", async () => {
  const bodies = [];
  const modules = [intercept(({ body }) => void bodies.push(body))];
  await checkDemo("http", { modules }, { ...options, revision: "2026-07-28", quick: true });
  expect(bodies.length).toBeGreaterThan(0);
  expect(bodies.filter((body) => body.includes("tasks"))).toEqual([]);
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

it("cancels the task that it starts only to compare a refusal", async () => {
  const sent = [];
  const refuse = intercept(({ body }) => {
    const { id, method, params } = body ? JSON.parse(body) : {};
    sent.push(params?.task ? "a task" : method);
    if (method !== "tools/call" || params.task) return undefined;
    const result = { content: [], isError: true };
    return jsonAnswer(200, JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
  const only = ["tasks/required-refused"];
  await checkDemo("http", { modules: [refuse, "tasks"] }, { ...options, only, quick: true });
  expect(sent.filter((one) => /task/.test(one))).toEqual(["a task", "tasks/cancel"]);
});
