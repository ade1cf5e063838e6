import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { isAbsolute, join } from "node:path";
import fc from "fast-check";
import { parse as parseToml } from "smol-toml";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { startProbe } from "../../../src/api/probe.ts";
import { reportSchema } from "../../../src/results/report.ts";
import { QuirkyClient } from "../../support/clients/quirky.js";
import { bin, scratch, start, witness, witnessListening } from "../../support/command.js";
import { decided, NODE_HOSTS, resultIn } from "../../support/probe.js";

const CHECK = "tools-list-changed";
const stored = (out) =>
  existsSync(out) ? reportSchema.parse(JSON.parse(readFileSync(out, "utf8"))) : undefined;
const lines = (...messages) =>
  messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
const session = (name) => {
  const params = { protocolVersion: "2025-11-25", capabilities: {} };
  params.clientInfo = { name, version: "1" };
  return lines(
    { id: 1, method: "initialize", params },
    { method: "notifications/initialized" },
    { id: 2, method: "prompts/list" },
  );
};

describe("the official clients, which start the probe on stdio", () => {
  test.for(["TypeScript 1.x", "TypeScript 2.x, auto"])(
    "%s, with a handler and without",
    async (name) => {
      const [program, ...args] = NODE_HOSTS[name];
      const verdicts = ["listens", "deaf"].map(async (ears) => {
        const out = join(scratch(), "report.json");
        const host = start(program, [...args, ears, process.execPath, bin, "probe", "--out", out]);
        const report = await decided(() => stored(out), CHECK);
        host.child.kill();
        await host.done;
        expect(report.client).toMatchObject({ transport: "stdio", version: "1.0.0" });
        expect(report.results.filter(({ verdict }) => verdict === "fail")).toEqual([]);
        return resultIn(report, CHECK).verdict;
      });
      expect(await Promise.all(verdicts)).toEqual(["pass", "advisory"]);
    },
  );
});

describe("the files", () => {
  test("survive SIGKILL, and the capture can be judged", async () => {
    const out = join(scratch(), "new folder", "report.json");
    const probe = await witnessListening(["probe", "--out", out, "--port", "0"]);
    const client = new QuirkyClient(probe.url);
    onTestFinished(() => client.close());
    await client.connect();
    await decided(() => stored(out), "ping-answered");
    await probe.stop("SIGKILL");
    expect(resultIn(stored(out), "ping-answered").verdict).toBe("pass");
    const judged = await witness(["judge", "--format", "json", out.replace(".json", ".1.jsonl")]);
    expect(resultIn(JSON.parse(judged.stdout), "ping-result").verdict).toBe("pass");
  });

  test("lose no run when a host starts the probe several times at once", async () => {
    const folder = scratch();
    const out = join(folder, "report.json");
    const run = (input) => witness(["probe", "--out", out], { input });
    await Promise.all([run(session("one")), run(`${session("two")}garbage\n`), run("")]);
    await run("");
    const report = stored(out);
    expect(report.notes.join(" ")).toMatch(
      /joins 4 starts.*share this report: (one 1, two|two 1, one)/,
    );
    expect(resultIn(report, "stdin-only-messages").verdict).toBe("fail");
    expect(report.problem).toBeUndefined();
    expect(readdirSync(folder).filter((name) => name.endsWith(".jsonl"))).toHaveLength(4);

    writeFileSync(join(`${out}.runs`, "1.json"), '{"format":1,"results":7}');
    expect((await run(session("three"))).stderr).toBe("");
    rmSync(out);
    expect((await run(session("four"))).code).toBe(0);
    expect(JSON.stringify(stored(out).notes)).not.toMatch(/joins/);
  });

  test("hold no credentials", async () => {
    const folder = scratch();
    const probe = await startProbe({ out: join(folder, "report.json") });
    const headers = {
      authorization: "Bearer s3cret-t0ken-value",
      "content-type": "application/json",
    };
    await fetch(probe.url, { method: "POST", headers, body: session("one").split("\n")[0] });
    await probe.close();
    for (const name of ["report.json", "report.1.jsonl", "report.json.runs/1.json"]) {
      expect(readFileSync(join(folder, name), "utf8")).not.toContain("s3cret");
    }
  });
});

describe("garbage leaves a valid report", () => {
  test("over HTTP, as does a request that is cut anywhere", async () => {
    const probe = await startProbe();
    onTestFinished(() => probe.close());
    const methods = ["initialize", "tools/call", "subscriptions/listen", "notifications/cancelled"];
    const body = fc.oneof(
      fc.string({ unit: "binary" }),
      fc.json(),
      fc
        .record({ id: fc.jsonValue(), method: fc.constantFrom(...methods), params: fc.jsonValue() })
        .map(lines),
    );
    const send = (text, share) =>
      new Promise((resolve) => {
        const head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n";
        const whole = `${head}Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`;
        const socket = connect(new URL(probe.url).port, "127.0.0.1");
        socket.on("close", resolve).on("error", () => {});
        socket.resume().end(whole.slice(0, Math.ceil(whole.length * share)));
      });
    const property = fc.asyncProperty(
      body,
      fc.constantFrom(1, 1, 1, 0.9, 0.4),
      async (text, share) => {
        await send(text, share);
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 200 });
    const client = new QuirkyClient(probe.url);
    onTestFinished(() => client.close());
    await client.connect();
    await vi.waitFor(() => expect(reportSchema.parse(probe.report()).client.name).toBe("quirky"));
    expect(JSON.stringify(probe.report())).not.toContain("bug in mcp-witness");
  });

  test.for([0, 40, 170, 240])("on stdio, as does an end after %i bytes", async (length) => {
    const out = join(scratch(), "report.json");
    const input = Buffer.concat([Buffer.from(session("cut").slice(0, length)), Buffer.of(0xff, 0)]);
    const { code, stderr } = await witness(["probe", "--out", out], { input });
    expect({ stderr, command: stored(out).command }).toEqual({ stderr: "", command: "probe" });
    expect([1, 3]).toContain(code);
  });
});

describe("--print-config", () => {
  test.for([
    ["Claude Desktop", (text) => JSON.parse(text).mcpServers],
    ["claude-code", (text) => JSON.parse(text).mcpServers],
    ["cursor", (text) => JSON.parse(text).mcpServers],
    ["vscode", (text) => JSON.parse(text).servers],
    ["codex", (text) => parseToml(text).mcp_servers],
  ])("gives %s an entry that runs from any folder", async ([client, serversIn]) => {
    const cwd = scratch();
    const flags = ["--out", 'my "report".json', "--condition", "restricted mode"];
    const { stdout } = await witness(["probe", "--print-config", client, ...flags], { cwd });
    const { command, args } = serversIn(stdout)["mcp-witness-probe"];
    expect(isAbsolute(command)).toBe(true);
    await start(command, args, { cwd: scratch(), input: session("host") }).done;
    expect(stored(join(cwd, flags[1])).conditions).toEqual(["restricted mode"]);
  });

  test("gives a URL for a port", async () => {
    const { stdout } = await witness(["probe", "--print-config", "vscode", "--port", "8123"]);
    const entry = { type: "http", url: "http://127.0.0.1:8123/mcp" };
    expect(JSON.parse(stdout)).toEqual({ servers: { "mcp-witness-probe": entry } });
  });
});

test.for([
  [[], 2, /--out/],
  [["--print-config", "emacs"], 2, /claude-desktop/],
  [["--run", "true"], 2, /\{url\}/],
  [["--port", "0", "--scenario", "none"], 2, /no scenario "none"/],
  [["--out", "x.json", "--scenario", "throttled"], 2, /takes HTTP/],
  [["--port", "0", "--out", "."], 2, /it is a folder/],
  [["--run", "echo oops >&2; exit 7 # {url}"], 3, /exited with 7[^]*oops/],
])("probe %j says what is wrong", async ([args, exit, said]) => {
  const { code, stdout, stderr } = await witness(["probe", ...args], { cwd: scratch() });
  expect(stdout + stderr).toMatch(said);
  expect(code).toBe(exit);
});
