import { join } from "node:path";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { WitnessError } from "../../src/errors.ts";
import { readConfigFile } from "../../src/config/config-file.ts";
import { layoutOf } from "../../src/config/layout.ts";
import { memberOf } from "../../src/fleet/member.ts";
import { rosterOf } from "../../src/fleet/roster.ts";
import { secretsOf } from "../../src/capture/secrets/policy.ts";
import { folderOf } from "../replay/support.js";

beforeEach(() => vi.stubEnv("TEAM_TOKEN", "t0ken-from-env"));
afterEach(() => vi.unstubAllEnvs());

async function members(name, content, { files, ...options } = {}) {
  const folder = folderOf({ [name]: content, ...files });
  const config = await readConfigFile(join(folder, name));
  const all = rosterOf(config).entries.map((entry) => memberOf(entry, config, options));
  return {
    folder,
    ...Object.fromEntries(all.map((one) => [one.name, one.target ?? one.problem.cause])),
  };
}

const URL = "http://localhost:3000/mcp";
const remote = { url: URL, headers: [["Authorization", "Bearer t0ken-from-env"]] };
const json = (server) => JSON.stringify({ mcpServers: { s: server } }, null, 2);

const CODEX = `model = "x" # not ours
[mcp_servers.local]
command = "sh"
args = ["-c", "run \${OWN_VARIABLE}", ]
[mcp_servers.local.env]
PORT = 80

[mcp_servers."a.b"]
url = "${URL}"
bearer_token_env_var = "TEAM_TOKEN"
http_headers = { "X-A" = "1" }
env_http_headers = { "X-B" = "TEAM_TOKEN", "X-C" = "NOT_SET" }

[mcp_servers.off]
command = "x"
enabled = false
`;

const VS_CODE = `// Mine.
{
  "inputs": [{ "id": "key", "type": "promptString" }, { "id": "size", "default": "9" }],
  "servers": {
    "local": {
      "type": "stdio", /* the usual */
      "command": "node",
      "args": ["\${workspaceFolder}\${/}s.js", "\${input:size}",],
      "envFile": "\${workspaceFolder}/.env",
      "env": { "KEY": "\${input:key}", "B": "2", "GONE": null },
    },
    "remote": { "type": "http", "url": "${URL}", "headers": { "Authorization": "Bearer \${env:TEAM_TOKEN}" } },
  },
}`;

describe("dialects", () => {
  test.each([
    [
      "Claude Code",
      {
        type: "http",
        url: "${BASE:-http://localhost:3000}/mcp",
        headers: { Authorization: "Bearer ${TEAM_TOKEN}" },
      },
    ],
    [
      "Gemini CLI",
      {
        httpUrl: URL,
        url: "http://localhost:3000/sse",
        headers: { Authorization: "Bearer $TEAM_TOKEN" },
      },
    ],
    ["Windsurf", { serverUrl: URL, headers: { Authorization: "Bearer ${env:TEAM_TOKEN}" } }],
  ])("%s", async (_, server) => {
    expect((await members("c.json", json(server))).s).toEqual(remote);
  });

  test("Claude Desktop and Cursor", async () => {
    const { s } = await members(
      "c.json",
      json({ command: "npx", args: ["-y", "a b", "$1", 3], env: { A: "${TEAM_TOKEN}" } }),
    );
    expect(s).toEqual({ command: ["npx", "-y", "a b", "$1", "3"], env: { A: "t0ken-from-env" } });
    const whole = await members(".cursor/mcp.json", json({ command: 'npx -y "a b"' }));
    expect(whole.s).toEqual({ command: ["npx", "-y", "a b"], env: {}, cwd: whole.folder });
  });

  const SAVED = [
    ["as it is", (text) => text],
    ["with a BOM and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["in UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ];

  test.each(SAVED)("VS Code, %s", async (_, save) => {
    const options = { inputs: { key: "k" }, files: { ".env": save("A=1\nB=0\n") } };
    const { folder, ...servers } = await members(".vscode/mcp.json", save(VS_CODE), options);
    expect(servers).toEqual({
      local: {
        command: ["node", join(folder, "s.js"), "9"],
        env: { A: "1", B: "2", KEY: "k" },
        cwd: folder,
      },
      remote,
    });
  });

  test.each(SAVED)("Codex, %s", async (_, save) => {
    expect(await members("config.toml", save(CODEX))).toEqual({
      folder: expect.any(String),
      local: { command: ["sh", "-c", "run ${OWN_VARIABLE}"], env: { PORT: "80" } },
      "a.b": { url: URL, headers: [["X-A", "1"], ["X-B", "t0ken-from-env"], ...remote.headers] },
    });
  });
});

test.each([
  [{ url: "${NOT_SET}" }, "the variable NOT_SET, which is not set"],
  [{ url: "${input:my-key}" }, 'the input "my-key"'],
  [{ url: "ws://localhost/" }, "c.json:4: .mcpServers.s.url is not an http or https URL"],
  [{ comand: "x" }, "c.json:3: .mcpServers.s has neither a command nor a url"],
])("a server that cannot be used is its own problem: %j", async (server, cause) => {
  expect((await members("c.json", json(server))).s).toContain(cause);
});

test.each([
  [
    "c.json",
    json({ command: "x", args: "hunter2" }),
    "c.json:5: .mcpServers.s.args must be a list",
  ],
  [
    "c.json",
    json({ command: "x", env: { A: ["hunter2"] } }),
    "c.json:6: .mcpServers.s.env.A must be a string",
  ],
  ["c.json", '{ "mcpServers": {\n"a": "hunter2"\n"b": 1 } }', "c.json:3: a comma is missing"],
  ["c.json", '{ "mcpServers": {\n"a": "C:\\hunter2" } }', "c.json:2: a backslash"],
  ["c.json", '{ "name": "hunter2" }', "c.json lists no server"],
  ["c.toml", CODEX.replace("80", "hunter2"), "c.toml:6: this is not TOML"],
  ["c.toml", CODEX.replace('{ "X-A" = "1" }', '"hunter2"'), "c.toml:11: "],
])("a mistake gets its line, and no value: %#", async (name, content, message) => {
  const error = await members(name, content).catch((thrown) => thrown);
  expect(error.message).toContain(message);
  expect(error.message + error.next).not.toContain("hunter2");
});

test("an entry of any shape is read, or refused as a mistake", () => {
  const field = fc.constantFrom(
    "command",
    "args",
    "env",
    "url",
    "headers",
    "cwd",
    "env_vars",
    "type",
    "cmd",
    "uri",
    "envs",
    "environment",
    "env_keys",
  );
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(URL, "${", "${A:-${B:-}}", "'"),
  );
  const config = { path: "c.json", syntax: "json" };
  const mistake = () => new WitnessError("", "");
  fc.assert(
    fc.property(fc.dictionary(field, value), (fields) => {
      try {
        expect(
          memberOf({ name: "s", fields, layout: layoutOf(fields), mistake }, config).name,
        ).toBe("s");
      } catch (error) {
        expect(error).toBeInstanceOf(WitnessError);
      }
    }),
    { seed: 11, numRuns: 2000 },
  );
});

test("shards hold every server once, whatever the order of the file", () => {
  fc.assert(
    fc.property(
      fc.uniqueArray(fc.string(), { minLength: 1 }),
      fc.integer({ min: 1, max: 9 }),
      (names, of) => {
        const entries = names.map((name) => ({ name, fields: {} }));
        const shards = Array.from({ length: of }, (_, at) =>
          rosterOf({ entries: at % 2 ? entries : entries.toReversed() }, [], { index: at + 1, of }),
        );
        expect(shards.flatMap((shard) => shard.entries.map(({ name }) => name)).sort()).toEqual(
          names.toSorted(),
        );
        expect(new Set(shards.map(({ shard }) => shard.roster)).size).toBe(1);
      },
    ),
    { seed: 4 },
  );
});

test("ordinary words, packages and paths are no secrets", () => {
  const command = [
    "npx",
    "-y",
    "@scope/server-memory@2026.8.31",
    "--port=3000",
    "mcp-server-sqlite3-readonly",
    import.meta.dirname,
  ];
  const env = {
    NODE_ENV: "production",
    PORT: "3000",
    DATA: process.cwd(),
    API: "https://example.test/v1?format=json",
  };
  expect(secretsOf({ command: command.filter(Boolean), env })).toEqual(secretsOf({ command: [] }));
});
