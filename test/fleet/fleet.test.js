import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { checkFleet, exitCodeOf, readReport, startDemo } from "../../src/index.ts";
import { folderOf, recorder } from "../replay/support.js";
import { bin, start, witness } from "../support/command.js";
import { demoUrl } from "../support/demo.js";

const ONLY = "http/header-name-case";
const node = (code, ...args) => ({ command: process.execPath, args: ["-e", code, "--", ...args] });

const demo = async (...faults) => ({ url: await demoUrl({ faults }) });

function fleet(mcpServers) {
  const cwd = folderOf({ "mcp.json": JSON.stringify({ mcpServers }) });
  const options = { cwd, env: { XDG_CACHE_HOME: join(cwd, "cache") } };
  const args = ["check", "--quick", "--config", "mcp.json"];
  const run = (...words) => witness(words, options);
  return {
    cwd,
    path: join(cwd, "mcp.json"),
    options,
    args,
    run,
    check: (...words) => run(...args, ...words),
  };
}

const standing = ({ fleet: { servers } }) =>
  Object.fromEntries(
    servers.map(({ name, problem, summary: { verdicts } }) => [
      name,
      problem ? "no verdict" : verdicts.fail > 0 ? "fail" : verdicts.pass > 0 && "pass",
    ]),
  );

test("a hang, a crash and a missing variable touch no other server", async () => {
  const { check, cwd } = fleet({
    clean: await demo(),
    crashes: node("process.exit(7)"),
    faulty: await demo(ONLY),
    hangs: { ...node("setInterval(() => {}, 1000)"), startup_timeout_sec: 0.1 },
    local: { command: process.execPath, args: [bin, "demo", "serve", "--stdio"] },
    off: { ...node(""), disabled: true },
    unset: { url: "${NOT_SET}" },
  });
  const { code } = await check("--jobs", "3", "-o", "report.json", "--fixtures", "fixtures");
  const report = await readReport(join(cwd, "report.json"));
  expect([code, standing(report)]).toEqual([
    1,
    {
      clean: "pass",
      crashes: "no verdict",
      faulty: "fail",
      hangs: "no verdict",
      local: "pass",
      unset: "no verdict",
    },
  ]);
  expect(report.notes.join()).toContain("not checked: off");
  const failure = report.results.find(({ verdict }) => verdict === "fail");
  expect(failure).toMatchObject({
    check: ONLY,
    server: "faulty",
    evidence: { repro: expect.stringContaining("curl") },
  });
  expect(readdirSync(join(cwd, "fixtures"))).toEqual(["clean", "faulty", "local"]);
  expect(readdirSync(join(cwd, "cache/mcp-witness/fleets"))).toEqual([]);
});

test("--jobs bounds the work, and --server-timeout each server's share of it", async () => {
  const silent = await Promise.all([1, 2, 3].map(() => recorder(() => {})));
  const { path } = fleet(Object.fromEntries(silent.map(({ url }, index) => [index, { url }])));
  const contacted = [];
  const onProgress = () => contacted.push(silent[2].seen.length > 0);
  const report = await checkFleet(path, { jobs: 2, serverTimeoutMs: 500, onProgress });
  expect(contacted[0]).toBe(false);
  expect(report.fleet.servers.map(({ problem }) => problem.cause)).toEqual(
    Array(3).fill("Its check was still running after 0.5 s."),
  );
  expect(exitCodeOf(report)).toBe(3);
});

test.each([
  [["--server", "c"], 'has no server "c".\nIt has a, b.'],
  [["--only", "nonsense"], "nonsense"],
  [["--shard", "0/2"], "count from 1"],
  [["-H", "A: 1"], "--header is for one server"],
  [["http://localhost:1/"], "both a --config and a server"],
  [["-o", "mcp.json"], "mcp.json"],
  [["--journal", "mcp.json"], "is not a journal"],
])("%j is refused before any server is contacted", async (words, message) => {
  const { url, seen } = await recorder();
  const { code, stderr } = await fleet({ a: { url }, b: { url } }).check(...words);
  expect([code, seen]).toEqual([2, []]);
  expect(stderr).toContain(message);
});

test("no secret of the config reaches any format or fixture", async () => {
  const echo = await recorder(({ url, rawHeaders }, response) =>
    response.writeHead(500).end(`${url} ${rawHeaders}`),
  );
  // Messages quote only the start of an error, which cuts a long secret in two.
  const quotes = await recorder(({ headers }, response) => {
    const error = { code: -32000, message: `Not for ${headers.authorization}` };
    response
      .setHeader("content-type", "application/json")
      .end(JSON.stringify({ jsonrpc: "2.0", id: 1, error }));
  });
  const tell =
    "console.error(process.argv, ['TEAM', 'DB', 'PIN_KEY', 'SETTINGS'].map((n) => process.env[n]))";
  const { url } = await demo(ONLY);
  const headers = {
    "X-Team": "SECRET-header",
    Authorization: `Token SECRET-scheme${"x".repeat(600)}`,
    "X-Who": "${WHO}",
  };
  const { args, cwd, options } = fleet({
    echo: {
      url: `${echo.origin.replace("//", "//me:SECRET-login@")}/s/SECRET0path0123456/mcp?team=SECRET-query`,
      headers,
    },
    quotes: { url: quotes.url, headers },
    faulty: { url: `${url}?team=SECRET-query`, headers },
    tells: {
      ...node(
        tell,
        "--api-key",
        "SECRET-flag",
        "SECRET0bare01234567",
        "--header",
        "X-Team:SECRET-arg",
        "${WHO}",
      ),
      env: {
        TEAM: "SECRET-env",
        DB: "postgres://me:SECRET-db@db/x",
        PIN_KEY: "Z#9q",
        SETTINGS: '{"a":{"token":"SECRET-json"}}',
      },
    },
  });
  const outputs = ["json", "xml", "sarif", "md", "html"].flatMap((ending) => [
    "-o",
    `out/r.${ending}`,
  ]);
  const env = { ...options.env, WHO: "SECRET-variable" };
  const { code, stdout, stderr } = await witness([...args, "-v", ...outputs, "--fixtures", "out"], {
    cwd,
    env,
  });
  const files = readdirSync(join(cwd, "out"), { recursive: true }).filter((name) =>
    name.includes("."),
  );
  const written = [
    stdout,
    stderr,
    ...files.map((name) => readFileSync(join(cwd, "out", name), "utf8")),
  ].join("\n");
  expect([code, echo.seen[0].headers["x-who"]]).toEqual([1, "SECRET-variable"]);
  expect(written).toContain("--api-key");
  expect(written.match(/.{0,40}(SECRET[-0]|Z#9q).{0,20}/g)).toBeNull();
});

test("a run that was killed carries on, without the servers that it had finished", async () => {
  const [done, late] = [await startDemo(), await demo()];
  const silent = await recorder(() => {});
  const { args, options, cwd } = fleet({ a: { url: done.url }, b: { url: "${B}" } });
  const words = [...args, "--only", ONLY, "--jobs", "1", "--journal", "j", "--format", "json"];
  const first = start(process.execPath, [bin, ...words], { ...options, env: { B: silent.url } });
  await vi.waitUntil(() => silent.seen.length > 0, 60_000);
  first.child.kill("SIGKILL");
  await Promise.all([first.done, done.close()]);

  const { code, stdout } = await witness([...words, "--resume"], { cwd, env: { B: late.url } });
  expect([code, standing(JSON.parse(stdout))]).toEqual([0, { a: "pass", b: "pass" }]);
  expect(existsSync(join(cwd, "j"))).toBe(false);
});

test("results that were reached with other options are not resumed", async () => {
  const { path, cwd } = fleet({ a: await demo(), b: await demo() });
  const settings = { jobs: 1, only: [ONLY], journal: join(cwd, "j") };
  const stopper = new AbortController();
  const cut = await checkFleet(path, {
    ...settings,
    signal: stopper.signal,
    onProgress: () => stopper.abort(),
  });
  expect([exitCodeOf(cut), standing(cut)]).toEqual([3, { a: "pass", b: "no verdict" }]);
  const { notes } = await checkFleet(path, { ...settings, resume: true, repeat: 2 });
  expect(notes.join()).toContain("nothing to resume");
});

describe("merge", () => {
  async function shards() {
    const made = fleet({ a: await demo(), b: await demo(), c: await demo(ONLY) });
    for (const index of [1, 2, 3, 4]) {
      await made.check(
        "--only",
        ONLY,
        "--shard",
        `${index}/4`,
        "-o",
        `shards/${index}/report.json`,
      );
    }
    return made;
  }

  test("joins shards, and notices one that is missing, doubled or foreign", async () => {
    const { run, check, cwd } = await shards();
    const whole = await run("merge", "shards", "--format", "json");
    expect([whole.code, standing(JSON.parse(whole.stdout))]).toEqual([
      1,
      { a: "pass", b: "pass", c: "fail" },
    ]);

    rmSync(join(cwd, "shards/3"), { recursive: true });
    const part = await run("merge", "shards");
    expect([part.code, part.stdout]).toEqual([
      3,
      expect.stringContaining("Shard 3 of 4 is missing"),
    ]);
    expect((await run("merge", "shards", "shards/1")).stderr).toContain("both hold shard 1 of 4");

    await check("--only", ONLY, "--server", "a", "--shard", "3/4", "-o", "other.json");
    expect((await run("merge", "shards", "other.json")).stderr).toContain("not shards of one run");
  });
});
