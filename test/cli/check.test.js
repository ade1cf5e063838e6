import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { check } from "../../src/api/check.ts";
import { root, run, scratch, witness } from "../support/command.js";
import { demoCommand, demoUrl, resultOf } from "../support/demo.js";
import { plainCommand, plainHandler, serving } from "../support/plain-server.js";

const demo = (...faults) => demoUrl({ faults });

const json = async (...args) =>
  JSON.parse((await witness(["check", "--quick", "--format", "json", ...args])).stdout);

test("a failure shows the contrast, the clause, the fix and the way to its repro, in 80 columns", async () => {
  const { code, stdout } = await witness(["check", "--quick", await demo("http/header-name-case")]);
  expect(code).toBe(1);
  for (const part of ["failed 3 of 3", "mcp-session-id: ", "RFC 9110 §5.1", "Fix", "--verbose"]) {
    expect(stdout).toContain(part);
  }
  expect(stdout).not.toContain("\x1b");
  const prose = stdout.split("\n").filter((line) => !/https?:\/\//.test(line));
  expect(prose.filter((line) => [...line].length > 80)).toEqual([]);
});

test("a clean server over stdio exits 0", async () => {
  const { code, stdout } = await witness(["check", "--quick", "--", ...demoCommand()]);
  expect([code, stdout]).toEqual([0, expect.stringContaining("No MUST was seen broken")]);
});

test("--repeat counts the attempts", async () => {
  const url = await demo("jsonrpc/by-hand");
  const report = await json(
    "--repeat",
    "20",
    "--only",
    "jsonrpc/by-hand",
    "--revision",
    "2026-07-28",
    url,
  );
  expect(report.results).toMatchObject([{ verdict: "fail", attempts: { made: 20, failed: 3 } }]);
});

test("a flaky server has one failure, not one for each check that met it", async () => {
  let count = 0;
  const first = (message, response) =>
    message?.method === "tools/list" && ++count % 9 === 0 && response.writeHead(500).end("<html>");
  const report = await check(await serving(plainHandler({ first })), { quick: true, repeat: 20 });
  const failed = report.results.filter(({ verdict }) => verdict === "fail");
  expect(failed.map(({ check }) => check)).toEqual(["jsonrpc/by-hand"]);
});

test("--only and --skip take ids and areas", async () => {
  const report = await json(
    "--only",
    "headers,http/foreign-origin",
    "--skip",
    "headers/param-*",
    await demo(),
  );
  const ran = report.results.filter(({ verdict }) => verdict !== "skip").map(({ check }) => check);
  expect([...new Set(ran)]).toEqual([
    "headers/mismatch-refused",
    "headers/missing-refused",
    "headers/name-base64",
    "http/foreign-origin",
  ]);
});

test("a foreign origin is a failure only where we know that it is foreign", async () => {
  const first = (_, response, { headers }) => {
    delete headers.origin;
    return !headers["x-key"] && response.writeHead(401).end();
  };
  const url = await serving(plainHandler({ first }));
  const verdict = async (...more) =>
    (await json("--only", "http/foreign-origin", "-H", "X-Key: k", ...more, url)).results[0]
      .verdict;
  expect(await verdict()).toBe("warn");
  expect(await verdict("--allowed-origin", "https://app.example")).toBe("fail");
});

test("--env and --cwd reach the command", async () => {
  const cwd = scratch();
  const start = `fs.writeFileSync("seen", process.env.GREETING);`;
  await json(
    "--only",
    "lifecycle/handshake",
    "--env",
    "GREETING=a=b",
    "--cwd",
    cwd,
    "--",
    ...plainCommand({ start }),
  );
  expect(readFileSync(join(cwd, "seen"), "utf8")).toBe("a=b");
});

test("its capture can be judged, and its fixtures fail until the server is mended", async () => {
  const [capture, fixtures] = ["capture.jsonl", "fixtures"].map((name) => join(scratch(), name));
  const url = await demo("http/notification-202", "http/chunked-body");
  await json("--capture", capture, "--fixtures", fixtures, url);
  const judged = JSON.parse((await witness(["judge", "--format", "json", capture])).stdout);
  expect(resultOf(judged, "http/notification-202").verdict).toBe("fail");
  expect(readdirSync(fixtures).length).toBeGreaterThan(40);
  expect((await witness(["replay", fixtures, "--against", url])).code).toBe(1);
  const mended = await witness(["replay", fixtures, "--against", await demo()]);
  expect(mended.code, mended.stdout).toBe(0);
});

test("a revision that the server lacks gets no verdict", async () => {
  const report = await json("--revision", "2026-07-28", await serving(plainHandler()));
  expect(report.problem.cause).toContain("does not speak 2026-07-28");
});

const NOWHERE = "http://127.0.0.1:1/mcp";

test.for([
  [[], /No server is named/],
  [["localhost:3000"], /not an http or https URL/],
  [["--only", "header-name", NOWHERE], /Did you mean http\/header-name-case/],
  [["--revision", "2025", NOWHERE], /2025-11-25/],
  [["--repeat", "0", NOWHERE], /whole number/],
  [["--tool-args", "x={", NOWHERE], /JSON object/],
  [["--bearer-env", "MCP_WITNESS_UNSET", NOWHERE], /is not set/],
  [["--capture", "/dev/null/x", NOWHERE], /Cannot write/],
  [["--fixtures", "/dev/null/x", NOWHERE], /Cannot write/],
])("%j is wrong usage", async ([args, cause]) => {
  const { code, stdout, stderr } = await witness(["check", ...args]);
  expect([code, stdout, stderr]).toEqual([2, "", expect.stringMatching(cause)]);
  expect(stderr).not.toMatch(/\n\s+at /);
});

test("the library reports progress, and stops at an abort with the results so far", async () => {
  const controller = new AbortController();
  const onProgress = ({ done }) => done === 40 && controller.abort();
  const report = await check(await demo(), { signal: controller.signal, onProgress });
  expect(report.problem.cause).toContain("interrupted");
  expect(report.summary.verdicts).toMatchObject({ fail: 0, warn: 0 });
  expect(report.summary.verdicts.pass).toBeGreaterThan(10);
});

test("npm start shows failures and a settled dispute, and exits 0", async () => {
  const { code, stdout } = await run(process.execPath, ["examples/tour.js"], { cwd: root });
  expect(code).toBe(0);
  expect(stdout).toMatch(/A notification does not get an empty 202[^]*RFC 9110 §5.1/);
});
