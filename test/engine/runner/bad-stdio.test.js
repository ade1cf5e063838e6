// Commands that are missing, exit, hang, flood, or leave children behind.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { check } from "../../../src/api/check.ts";
import { renderReport } from "../../../src/report/formats.ts";
import { exitCodeOf } from "../../../src/results/summary.ts";
import { bin, scratch, start } from "../../support/command.js";
import { fails, resultOf, verdicts } from "../../support/demo.js";
import { plainCommand } from "../../support/plain-server.js";

const quickly = (command, options) => check({ command }, { quick: true, ...options });
const script = (code) => [process.execPath, "-e", code];
const linesOf = (file) => (existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : []);
const noting = (file, what) => `fs.appendFileSync(${JSON.stringify(file)}, ${what} + "\\n");`;

function isAlive(pid) {
  try {
    process.kill(Number(pid), 0);
    return !existsSync("/proc") || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

test.for([
  ["a missing command", ["mcp-witness-no-such-command"], /there is no command/, /PATH/],
  [
    "a usage text",
    script("console.log('Usage: x'); process.exit(2)"),
    /0 of 1 attempts.*code 2.*Usage/,
    /by hand/,
  ],
  ["a hang", script("setInterval(() => {}, 1000)"), /no answer came within 2 s/, /--start-timeout/],
  ["an echo", script("process.stdin.pipe(process.stdout)"), /no answer/, /stdio/],
])("%s", async ([, command, cause, next]) => {
  const report = await quickly(command, { startTimeoutMs: 2000 });
  expect(report.problem.cause).toMatch(cause);
  expect(report.problem.next).toMatch(next);
  expect(verdicts(report)).toEqual([]);
  expect(exitCodeOf(report)).toBe(3);
});

test.for([
  ["lines", "'log\\n'.repeat(1000)", /without end/],
  ["one line", "'x'.repeat(1 << 20)", /64 MiB/],
])("%s without end", async ([, piece, cause]) => {
  const flood = `const piece = ${piece}; const pump = () => process.stdout.write(piece, pump); pump();`;
  const report = await quickly(script(flood));
  expect(report.problem.cause).toMatch(cause);
  expect(exitCodeOf(report)).toBe(3);
});

test("a start failure shows the standard error, without the secrets in it", async () => {
  const command = script("console.error('Bad key ' + process.env.API_KEY); process.exit(1)");
  const report = await check({ command, env: { API_KEY: "k-123456789" } });
  expect(report.problem.stderr).toContain("Bad key");
  expect(JSON.stringify(report)).not.toContain("k-123456789");
});

test.for([
  ["dies of", "process.exit(1);"],
  ["never answers", "return;"],
])("a legacy server that %s the modern probe loses no verdict", async ([, reaction]) => {
  const command = plainCommand({ each: `if (message.method === "server/discover") ${reaction}` });
  // Were the probe to wait for its deadline, the test's own would run out first.
  const report = await quickly(command, { startTimeoutMs: 600_000, timeoutMs: 600_000 });
  expect(report.server.revisions).toEqual(["2025-11-25"]);
  expect(report.problem).toBeUndefined();
  expect(fails(report)).toEqual([]);
  expect(resultOf(report, "lifecycle/invented-version").verdict).toBe("pass");
});

test("a server that allows one instance is started one at a time, and few times", async () => {
  const [lock, log] = ["lock", "log"].map((name) => join(scratch(), name));
  const start = `${noting(log, "process.pid")}
    try { fs.mkdirSync(${JSON.stringify(lock)}); } catch { process.exit(1); }
    process.on("exit", () => fs.rmdirSync(${JSON.stringify(lock)}));
    process.on("SIGTERM", () => process.exit());`;
  const report = await quickly(plainCommand({ start }));
  expect(report.problem).toBeUndefined();
  expect(fails(report)).toEqual([]);
  expect(resultOf(report, "lifecycle/unknown-capability").verdict).toBe("pass");
  expect(linesOf(log).length).toBeLessThanOrEqual(8);
});

test("a server that exits after its handshake has no verdict", async () => {
  const each = `if (message.method === "tools/list") { console.error("Oops"); process.exit(7); }`;
  const report = await quickly(plainCommand({ each }));
  expect(report.problem).toMatchObject({
    cause: expect.stringContaining("code 7"),
    stderr: "Oops",
  });
  expect(exitCodeOf(report)).toBe(3);
});

test("a crash on one variation is that variation's failure alone", async () => {
  const report = await quickly(
    plainCommand({ each: `if (typeof message.id === "string") process.exit(1);` }),
  );
  expect(fails(report)).toEqual(["fail jsonrpc/id-types"]);
  expect(report.problem).toBeUndefined();
});

test("an answer that comes late and out of order is no failure", async () => {
  const each = `if (message.method.startsWith("mcp-witness/")) {
    return setTimeout(() => console.log(JSON.stringify(respond(message))), 1800); }`;
  const report = await quickly(plainCommand({ each }), { only: ["jsonrpc/unknown-method"] });
  expect(resultOf(report, "jsonrpc/unknown-method").verdict).toBe("pass");
});

const stubborn = (pids) => `
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
  ${noting(pids, "process.pid")}
  for (const detached of [false, process.platform === "linux"]) {
    const child = require("node:child_process").spawn("sleep", ["600"], { detached, stdio: "inherit" });
    ${noting(pids, "child.pid")}
  }`;

test("no child or grandchild outlives the run", async () => {
  const pids = join(scratch(), "pids");
  await quickly(plainCommand({ start: stubborn(pids) }));
  expect(linesOf(pids).length).toBeGreaterThan(3);
  await vi.waitFor(() => expect(linesOf(pids).filter(isAlive)).toEqual([]), 5000);
});

test("Ctrl-C keeps the results so far, and leaves no process", async () => {
  const [pids, asked] = ["pids", "asked"].map((name) => join(scratch(), name));
  const each = `if (message.method.startsWith("mcp-witness/")) { ${noting(asked, "1")} return; }`;
  const command = plainCommand({ start: stubborn(pids), each });
  const run = start(process.execPath, [bin, "check", "--format", "json", "--", ...command]);
  await vi.waitFor(() => expect(linesOf(asked)).not.toEqual([]), 60_000);
  run.child.kill("SIGINT");
  const { code, stdout } = await run.done;
  const report = JSON.parse(stdout);
  expect(code).toBe(3);
  expect(report.problem.cause).toContain("interrupted");
  expect(report.summary.verdicts.pass).toBeGreaterThan(5);
  expect(fails(report)).toEqual([]);
  await vi.waitFor(() => expect(linesOf(pids).filter(isAlive)).toEqual([]), 5000);
});

test("the line that brought a server down stands in the terminal's report", async () => {
  const command = plainCommand({
    start: 'process.stdin.on("data", (d) => /^null$/m.test(d) && process.exit(1));',
  });
  const report = await check({ command }, { only: ["jsonrpc/malformed-survived"] });
  expect(await renderReport(report, "terminal")).toMatch(/before +text\n +null\n +\^{4}\n +sent /);
});

test("the terminal shows a server's standard error without its colours", async () => {
  const report = await quickly(script('console.error("\\x1b[31mOops\\x1b[0m"); process.exit(1)'));
  expect(await renderReport(report, "terminal")).toMatch(/stderr +Oops\n/);
});

test("one error without an id is the whole answer to a batch", async () => {
  const refusal = { jsonrpc: "2.0", id: null, error: { code: -32700, message: "No batches" } };
  const start = `process.stdin.on("data", (data) => {
    if (/^\\[/m.test(data)) console.log(${JSON.stringify(JSON.stringify(refusal))});
  });`;
  const each = `if (message.method === "initialize") {
    const reply = respond(message);
    reply.result.protocolVersion = "2025-03-26";
    return console.log(JSON.stringify(reply));
  }`;
  const only = ["jsonrpc/batch-received"];
  const report = await check({ command: plainCommand({ start, each }) }, { only });
  const { attempts, evidence } = resultOf(report, only[0]);
  expect(attempts).toEqual({ made: 3, failed: 3 });
  expect(evidence.trial.at(-1).lines).toEqual([JSON.stringify(refusal)]);
});
