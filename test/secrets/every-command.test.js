// Plants a secret in each place, runs every command in every format, and searches all that was
// written. The same search finds a peer's text that a terminal or a CI runner would act on.
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { buildProgram } from "../../src/cli/program.ts";
import { FORMATS } from "../../src/report/formats.ts";
import { jsonLines } from "../support/captures.js";
import { bin, start, witness, witnessListening } from "../support/command.js";
import { indiscreetCommand, indiscreetHandler, INJECTION } from "../support/indiscreet-server.js";
import { startProtected } from "../support/protected.js";
import { request, Traffic } from "../support/traffic.js";

/** Each secret names its place, and `PLANTED` finds it by its first 8 characters. */
const secret = (place) => `Zq7${place}9xK2mW4vB8`;
const PLANTED = /Zq7\w{5,}/g;
const ACTED_ON = /^\s*::error|##\[error|[^\P{Cc}\n\t]/gmu;

const HEADERS = {
  "X-Gateway": `Bearer ${secret("gateway")}`,
  "X-Team": secret("team"),
  Cookie: `sid=${secret("cookie")}`,
};
const QUERY = ["tavilyApiKey", "x-api-key", "access_key"]
  .map((name) => `${name}=${secret(name.replace(/[-_]/g, ""))}`)
  .join("&");
const VARIABLES = { PGPASSWORD: secret("pg"), CONNECTION: `pg://me:${secret("dsn")}@db.invalid/a` };
const COMMAND = [...indiscreetCommand, "--api-key", secret("flag"), secret("bare")];

const headerFlags = Object.entries(HEADERS).flatMap((pair) => ["-H", pair.join(": ")]);
const HTTP = [...headerFlags, "--bearer-env", "CREDENTIAL"];
const STDIO = [
  ...Object.entries(VARIABLES).flatMap((pair) => ["--env", pair.join("=")]),
  ...["--", ...COMMAND],
];
const QUICK = [
  "--quick",
  "--revision",
  "2025-11-25",
  "--only",
  "tools/*,shape/*,jsonrpc/unknown-*",
];
const EVERY_FORMAT = ["-v", ...FORMATS.flatMap((format) => ["-o", `${format}=report.${format}`])];

const SESSION = [
  request(1, "initialize", {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "client", version: "1" },
  }),
  { jsonrpc: "2.0", method: "notifications/initialized" },
  request(2, "tools/list"),
  request(3, "tools/call", { name: "echo", arguments: {} }),
];

const home = mkdtempSync(join(tmpdir(), "mcp-witness-"));
const server = createServer(indiscreetHandler);
const env = {
  CREDENTIAL: secret("bearer"),
  INHERITED_TOKEN: secret("inherited"),
  CLIENT_SECRET: secret("client"),
  XDG_STATE_HOME: join(home, "state"),
};
let url;

async function playSession(to, headers = {}) {
  const answers = [];
  for (const message of SESSION) {
    const sent = { "content-type": "application/json", ...headers };
    const answer = await fetch(to, {
      method: "POST",
      headers: sent,
      body: JSON.stringify(message),
    });
    answers.push([{ url: to, headers: sent, body: message }, answer.status, await answer.text()]);
  }
  return answers;
}

/** Files as a user brings them, with their secrets in them. */
const RAW = join(home, "raw.jsonl");
const CONFIG = join(home, "mcp.json");
const FIXTURE = join(home, "call.http");
const CLIENT = join(home, "client.mjs");

beforeAll(async () => {
  await once(server.listen(0, "127.0.0.1"), "listening");
  url = `http://127.0.0.1:${server.address().port}/s/${secret("path")}/mcp?${QUERY}`;
  const traffic = new Traffic();
  const grant = Object.fromEntries(
    ["code", "client_assertion", "subject_token"].map((name) => [name, secret(name.slice(0, 4))]),
  );
  traffic.exchange(
    { url: new URL("/token", url).href, body: { grant_type: "authorization_code", ...grant } },
    { body: { access_token: secret("bearer"), refresh_token: secret("refresh") } },
  );
  // A capture does not say which headers the user added, so X-Team could not be told from others.
  const { Cookie, "X-Gateway": gateway } = HEADERS;
  const headers = { Cookie, "X-Gateway": gateway, Authorization: `Bearer ${env.CREDENTIAL}` };
  for (const [sent, status, body] of await playSession(url, headers)) {
    traffic.exchange(sent, { status, body: body || undefined });
  }
  writeFileSync(RAW, jsonLines([traffic.header, ...traffic.frames]));
  const [command, ...args] = COMMAND;
  const mcpServers = { web: { url, headers: HEADERS }, local: { command, args, env: VARIABLES } };
  writeFileSync(CONFIG, JSON.stringify({ mcpServers }));
  const head = "POST http://127.0.0.1:1/mcp\nContent-Type: application/json\nX-Team: {{team}}";
  writeFileSync(FIXTURE, `${head}\n\n${JSON.stringify(SESSION[0])}\n`);
  writeFileSync(FIXTURE.replace(/http$/, "jq"), ".response.error != null\n");
  writeFileSync(
    CLIENT,
    `console.error(process.argv.join(" "));
    for (const message of ${JSON.stringify(SESSION)}) {
      const headers = { "content-type": "application/json", authorization: "Bearer " + process.argv[4] };
      const answer = await fetch(process.argv[2], { method: "POST", headers, body: JSON.stringify(message) });
      const text = await answer.text();
      console.error(text);
      const result = text.startsWith("{") ? JSON.parse(text).result : undefined;
      console.error(result?.serverInfo?.name);
      if (result?.content?.some((block) => typeof block === "string")) process.exit(1);
    }`,
  );
});

afterAll(() => {
  server.close().closeAllConnections();
  rmSync(home, { recursive: true, force: true });
});

/** One command's runs, in a folder of their own. */
class Runs {
  printed = [];
  /** Secrets that came into being during a run. */
  issued = [];

  constructor(name) {
    this.cwd = join(home, name);
    mkdirSync(this.cwd);
    this.options = { cwd: this.cwd, env: { ...env, XDG_CACHE_HOME: join(this.cwd, "cache") } };
  }

  keep({ stdout, stderr }) {
    this.printed.push(stdout, stderr);
    expect(stderr).not.toMatch(/itself failed|Add --help/);
  }

  /** A run that stops at wrong usage would prove nothing, so its exit code is given. */
  async run(codes, ...args) {
    const done = await witness(args.flat(), this.options);
    expect(codes, `${args.flat().join(" ")}\n${done.stderr}`).toContain(done.code);
    this.keep(done);
  }

  /** For a command that runs until it is stopped. */
  async until(pattern, ...args) {
    const { child, output, done } = start(process.execPath, [bin, ...args.flat()], this.options);
    child.stdout.on("data", () => pattern.test(output.stdout) && !child.killed && child.kill());
    this.keep(await done);
    expect(output.stdout, output.stderr).toMatch(pattern);
  }

  get files() {
    return readdirSync(this.cwd, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name))
      .map((path) => [path, `${path}\n${readFileSync(path, "utf8")}`]);
  }
}

/** Written by `check` and `settle`, which run first. */
const written = (name) => join(home, name);
const REPORT = written("check/report.json");
const clientLine = () => `"${process.execPath}" "${CLIENT}" {url} --token ${secret("probe")}`;

async function logIn(runs) {
  const clients = [{ id: "ci", secret: env.CLIENT_SECRET, redirectUris: [] }];
  const { url: guarded, seen } = await startProtected({ clients });
  const to = `${guarded}?${QUERY}`;
  const client = [
    "--client-credentials",
    "--client-id",
    "ci",
    "--client-secret-env",
    "CLIENT_SECRET",
  ];
  await runs.run([0], "login", to, client, headerFlags, EVERY_FORMAT, "--capture", "login.jsonl");
  await runs.run([0], "check", to, QUICK, "-o", "after.json", "--capture", "after.jsonl");
  await runs.run([0], "logout", to);
  const sent = seen
    .flatMap(({ headers }) => headers)
    .filter(([name]) => /^authorization$/i.test(name));
  runs.issued.push(
    ...sent.map(([, value]) => value.split(" ")[1]).filter((one) => !/^mcp-witness/.test(one)),
  );
  expect(runs.issued).not.toEqual([]);
}

const COMMANDS = {
  async check(runs) {
    const files = (name) => ["--capture", `${name}.jsonl`, "--fixtures", name];
    const baseline = ["--baseline", "known.json", "--update-baseline"];
    await runs.run([1], "check", url, HTTP, QUICK, EVERY_FORMAT, files("http"));
    await runs.run([0], "check", QUICK, "-v", "-o", "stdio.json", baseline, files("stdio"), STDIO);
    await runs.run([3], "check", "-o", "crash.json", STDIO, "--crash");
    await runs.run([2], "check", url, HTTP, "--allow-tool", "absent");
    await runs.run([1], "check", "--config", CONFIG, QUICK, "--shard", "1/1", "-o", "fleet.json");
  },
  async record(runs) {
    const recorder = await witnessListening(
      ["record", "-o", "http.jsonl", url, ...HTTP],
      runs.options,
    );
    await playSession(recorder.url);
    runs.keep(await recorder.stop());
    const input = jsonLines(SESSION);
    const wrapped = await witness(["record", "-o", "stdio.jsonl", ...STDIO], {
      ...runs.options,
      input,
    });
    // The server's own output and log go to its client unchanged.
    expect(wrapped.stdout).toContain(secret("pg"));
    runs.keep({ stdout: "", stderr: wrapped.stderr.replace(/starting with .*/, "") });
  },
  async view(runs) {
    await runs.run([0], "view", RAW, "-o", "view.html");
    await runs.run([0], "view", RAW, "--list");
    await runs.run([0], "view", RAW, "--exchange", "1");
  },
  judge: (runs) => runs.run([1], "judge", RAW, EVERY_FORMAT),
  async settle(runs) {
    await runs.run([0, 1, 3], "settle", RAW, "--out", "offline");
    await runs.run([0, 1, 3], "settle", RAW, "--against", url, HTTP, "--out", "live", EVERY_FORMAT);
    await runs.run([0, 1, 3], "settle", written("record/stdio.jsonl"), "--out", "stdio", STDIO);
    await runs.run([1], "settle", RAW, "--client", clientLine(), "--out", "client", "-v");
  },
  async replay(runs) {
    const team = ["--var", `team=${secret("variable")}`];
    await runs.run([1], "replay", FIXTURE, "--against", url, HTTP, team, EVERY_FORMAT);
  },
  async diff(runs) {
    for (const format of ["terminal", "json"]) {
      await runs.run([0], "diff", RAW, written("record/stdio.jsonl"), "--format", format);
    }
  },
  export: (runs) => runs.run([0], "export", RAW, "-o", "out.har"),
  async probe(runs) {
    const scenario = ["--scenario", "main", "--window", "0.1", "--out", "probe.json"];
    await runs.run([0, 1], "probe", "--run", clientLine(), scenario, EVERY_FORMAT);
    // A stand-in for an installed host, which prints all that it was given and gives up.
    const host = `#!${process.execPath}\nconsole.error(process.env, ${JSON.stringify(INJECTION)}); process.exit(1);`;
    writeFileSync(join(home, "codex"), host, { mode: 0o755 });
    runs.options.env.PATH = home;
    await runs.run([3], "probe", "--host", "codex", "--transport", "http", scenario, "-v");
  },
  async hosts(runs) {
    await runs.run([0], "hosts", url, HTTP, EVERY_FORMAT);
    await runs.run([0], "hosts", "-v", "-o", "stdio.json", STDIO);
    const played = [process.execPath, join(import.meta.dirname, "../hosts/scripted-host.js")];
    const line = `#!/bin/sh\nexec '${played.join("' '")}' works /dev/null "$@"\n`;
    writeFileSync(join(home, "opencode"), line, { mode: 0o755 });
    runs.options.env.PATH = home;
    await runs.run([0], "hosts", "--run", "--host", "opencode", "--evidence", ".", "-v", url, HTTP);
  },
  login: logIn,
  async call(runs) {
    await runs.run([0], "call", "--tool", "echo", "-v", url, HTTP);
    await runs.run([1], "call", "--tool", "fail", "--format", "json", STDIO);
    await runs.run([2], "call", "--tool", "absent", url, HTTP);
  },
  async watch(runs) {
    await runs.until(/note:/, "watch", "--resource", "note://a", url, HTTP);
    await runs.until(/note:/, "watch", "--resource", "note://a", "--format", "json", STDIO);
  },
  async workarounds(runs) {
    await runs.run([0], "workarounds", "add", written("settle/offline"), "--owner", "us");
    await runs.run([0, 1, 3], "workarounds", "check", RAW, "-o", "json=audit.json");
  },
  matrix: (runs) => runs.run([0], "matrix", REPORT, "-o", "m.html", "-o", "m.md", "-o", "m.json"),
  merge: (runs) => runs.run([1], "merge", written("check/fleet.json"), EVERY_FORMAT),
  report: (runs) => runs.run([1], "report", REPORT, EVERY_FORMAT),
};

/** `logout` runs with `login`. The others are given no server and no file of a user's. */
const WITHOUT_ROW = ["logout", "explain", "list", "demo", "spec", "completion"];

test("every command of the CLI is here", async () => {
  const { commands } = await buildProgram({}, () => false);
  expect([...Object.keys(COMMANDS), ...WITHOUT_ROW].sort()).toEqual(
    commands.map((command) => command.name()).sort(),
  );
});

test.each(Object.keys(COMMANDS))(
  "%s writes no secret, and no command of a peer's",
  async (name) => {
    const runs = new Runs(name);
    await COMMANDS[name](runs);
    const all = [...runs.printed.map((text, index) => [`output ${index}`, text]), ...runs.files];
    const found = (pattern, texts) =>
      texts.flatMap(([where, text]) =>
        [...text.matchAll(pattern)]
          .slice(0, 2)
          .map(
            ({ index }) =>
              `${where}: ${JSON.stringify(text.slice(Math.max(0, index - 40), index + 40))}`,
          ),
      );
    expect(all.map(([, text]) => text).join("")).not.toBe("");
    expect.soft(found(PLANTED, all)).toEqual([]);
    expect
      .soft(runs.issued.filter((one) => all.some(([, text]) => text.includes(one))))
      .toEqual([]);
    expect.soft(found(ACTED_ON, all.slice(0, runs.printed.length))).toEqual([]);
  },
);
