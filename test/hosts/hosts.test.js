import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { hosts } from "../../src/hosts/on-demand.ts";
import { measuredLosses } from "../../src/hosts/run/compare.ts";
import { renderReport } from "../../src/report/formats.ts";
import { reportSchema } from "../../src/results/report.ts";
import { bin, start, witness } from "../support/command.js";
import { demoUrl, resultOf } from "../support/demo.js";
import { fixedServer, toolsOf } from "../support/fixed-server.js";
import { withHost } from "./with-host.js";

const plain = (name, properties = {}) => ({ name, inputSchema: { type: "object", properties } });

/** A process that has ended may wait a while for its parent. */
const isRunning = (pid) =>
  existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

test("the table names the hosts, the tool, the path and the basis, in every format", async () => {
  const { url } = await fixedServer({ tools: [plain("<b>tides", { ports: { type: "array" } })] });
  const report = reportSchema.parse(await hosts(url));
  const { cells } = report.hosts.rows.find(({ check }) => check === "hosts/array-without-items");
  expect(cells.map(({ host, basis, losses }) => [host, basis, losses[0]?.effect])).toEqual([
    ["vscode", "documented", "tool dropped"],
    ["codex", "measured", "schema changed"],
    ["gemini-cli", "measured", undefined],
    ["opencode", "measured", undefined],
    ["gemini-api", "reported", "tool dropped"],
  ]);
  expect(resultOf(report, "hosts/array-without-items")).toMatchObject({
    verdict: "advisory",
    message: expect.stringContaining('"<b>tides" at .inputSchema.properties.ports'),
  });
  expect(resultOf(report, "hosts/result-size")).toBeUndefined();
  expect(await renderReport(report, "terminal")).toMatch(/Array without items +1d +1 +· +· +1\?/);
  for (const format of ["markdown", "html"]) {
    const text = await renderReport(report, format);
    expect(text).toContain("Array without items");
    expect(text).not.toMatch(/[^\\]<b>tides/);
  }
});

test.each(["2024-11-05", "2025-06-18", "2026-07-28"])("the demo in %s", async (revision) => {
  const report = await hosts(await demoUrl({ revision }), { hosts: ["gemini"] });
  expect(resultOf(report, "hosts/later-pages").verdict).toBe("advisory");
  expect(resultOf(report, "hosts/era").verdict).toBe(
    revision === "2026-07-28" ? "advisory" : "pass",
  );
});

test("--run reports what the model was not sent, and the host reaches only the stand-in", async () => {
  const { url, seen } = await fixedServer({
    tools: [...toolsOf(1), plain("unlucky"), plain("wipe")],
    results: {
      "tools/call": {
        content: [{ type: "text", text: `s3cr3t-t0ken-value ${"word ".repeat(99)}` }],
      },
    },
  });
  const { env, folder, logged, leftovers } = withHost("works");
  const flags = [
    "--run",
    "--format",
    "json",
    "--evidence",
    folder,
    "-H",
    "X-Api-Key: s3cr3t-t0ken-value",
  ];
  const { code, stdout } = await witness(["hosts", ...flags, url], { env });
  const report = JSON.parse(stdout);
  expect(code).toBe(0);
  const { run } = report.hosts.columns.find(({ id }) => id === "opencode");
  expect(run.onlyMeasured.map(({ effect, tool, path }) => [effect, tool, path])).toEqual([
    ["keyword stripped", "tool_0", ".inputSchema.properties.limit.maximum"],
    ["tool dropped", "unlucky", undefined],
    ["result cut", "tool_0", undefined],
  ]);
  expect(report.notes.join(" ")).toMatch(/Not installed.*codex.*opencode is version 99\.0\.0/);
  expect(logged()).toMatchObject({ called: ["my_server_tool_0"], unasked: { isError: true } });
  expect(JSON.stringify(logged())).not.toMatch(/the-user's-key|s3cr3t/);
  expect(seen.filter((method) => method === "tools/call")).toHaveLength(1);
  expect(readFileSync(join(folder, "opencode.model.json"), "utf8")).toContain("my_server_wipe");
  expect(leftovers()).toEqual([]);
});

test("instructions that a host indents are not lost, and ones that it cuts are", () => {
  const offer = { tools: [], instructions: "First this.\nThen that." };
  const lost = (text) => measuredLosses(offer, { tools: new Map(), results: new Map(), text });
  expect(lost("<server>\n  First this.\n  Then that.\n</server>")).toEqual([]);
  expect(lost("First this.")).toMatchObject([{ effect: "description lost" }]);
});

test("a host that hangs is stopped at the limit", async () => {
  const { url } = await fixedServer();
  const { env, leftovers } = withHost("hangs");
  const { code, stdout } = await witness(["hosts", "--run", "--limit", "1", url], { env });
  expect(code).toBe(3);
  expect(stdout).toMatch(/opencode was stopped after 1 s.*--limit/s);
  expect(leftovers()).toEqual([]);
});

test("probe --host starts a host that hangs only once", async () => {
  const { env, leftovers } = withHost("hangs");
  const { code, stdout } = await witness(["probe", "--host", "opencode", "--limit", "1"], { env });
  expect(code).toBe(3);
  expect(stdout).toMatch(/limit of 1 s ran out before the client had connected/);
  expect(stdout).toContain("time limit ended main; that");
  expect(leftovers()).toEqual([]);
});

test("an interrupted run leaves no process and no folder", async () => {
  const { url } = await fixedServer();
  const { env, logged, leftovers } = withHost("hangs");
  const { child, done } = start(process.execPath, [bin, "hosts", "--run", url], { env });
  const { pids } = await vi.waitFor(logged, { timeout: 60_000 });
  child.kill("SIGINT");
  expect((await done).code).toBe(3);
  await vi.waitFor(() => expect(pids.filter(isRunning)).toEqual([]), { timeout: 10_000 });
  expect(leftovers()).toEqual([]);
});

test.each([
  [["hosts", "--run", "--host", "codex"], 3, /no command codex on the PATH.*@openai\/codex/s],
  [["hosts", "--run", "--host", "cursor"], 2, /runs without an account/],
  [["hosts", "--host", "emacs"], 2, /no host named "emacs".*claude-code/s],
])("%j is refused before the server is started", async (args, exit, message) => {
  const { code, stderr } = await witness([...args, "--", "absent"], { env: withHost("works").env });
  expect([code, stderr]).toEqual([exit, expect.stringMatching(message)]);
});

test("probe --host calls the probe's tools on stdio, and none of the host's own", async () => {
  const { env, leftovers } = withHost("works");
  const flags = [
    "--transport",
    "stdio",
    "--scenario",
    "main",
    "--window",
    "0.3",
    "--format",
    "json",
  ];
  const report = JSON.parse(
    (await witness(["probe", "--host", "opencode", ...flags], { env })).stdout,
  );
  expect(report.client).toMatchObject({ name: "scripted", transport: "stdio" });
  expect(report.conditions[0]).toContain("opencode 99.0.0");
  expect(resultOf(report, "client/asks-for-progress").verdict).toBe("advisory");
  expect(leftovers()).toEqual([]);
});
