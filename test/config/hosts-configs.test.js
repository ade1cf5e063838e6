// Configs are read as their own hosts read them.
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { claudeProjectIn } from "../../src/config/claude-projects.ts";
import { readConfigFile } from "../../src/config/config-file.ts";
import { readServerJson } from "../../src/config/server-json.ts";
import { memberOf } from "../../src/fleet/member.ts";
import { rosterOf } from "../../src/fleet/roster.ts";
import { folderOf } from "../replay/support.js";

const URL = "http://localhost:3000/mcp";
const bearer = { url: URL, headers: [["Authorization", "Bearer t0ken"]] };
const two = { on: { command: "on" }, off: { command: "off" } };

beforeEach(() => vi.stubEnv("TEAM_TOKEN", "t0ken"));
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const asText = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([name, content]) => [
      name,
      typeof content === "string" ? content : JSON.stringify(content),
    ]),
  );

/** The first file is the config. `home` gets the project's folder, and gives the user's files. */
async function read(files, { home = () => ({}), names, inputs } = {}) {
  const folder = folderOf(asText(files));
  vi.stubEnv("HOME", folderOf(asText(home(folder))));
  const config = await readConfigFile(join(folder, Object.keys(files)[0]));
  const { entries, notes } = rosterOf(config, names);
  const members = entries.map((entry) => memberOf(entry, config, { inputs }));
  const servers = members.map((one) => [one.name, one.target ?? one.problem.cause]);
  return { folder, host: config.host, notes, servers: Object.fromEntries(servers) };
}

describe("a server that the user switched off is left out", () => {
  const project = { ".mcp.json": { mcpServers: two } };
  const gemini = (more) => ({ ".gemini/settings.json": { mcpServers: two, ...more } });
  test.each([
    ["disabledMcpServers", { "c.json": { mcpServers: two, disabledMcpServers: ["off"] } }],
    ["mcp.excluded", gemini({ mcp: { excluded: ["off"] } })],
    ["mcp.allowed", gemini({ mcp: { allowed: ["on"] } })],
    ["Gemini CLI's own settings", gemini(), () => gemini({ mcp: { excluded: ["off"] } })],
    [
      "gemini mcp disable",
      gemini(),
      () => ({ ".gemini/mcp-server-enablement.json": { off: { enabled: false } } }),
    ],
    [
      "Claude Code's local settings",
      { ...project, ".claude/settings.local.json": { disabledMcpjsonServers: ["off"] } },
    ],
    [
      "the project's entry in .claude.json",
      project,
      (folder) => ({ ".claude.json": { projects: { [folder]: { disabledMcpServers: ["off"] } } } }),
    ],
  ])("%s", async (_, files, home) => {
    const { servers, notes } = await read(files, { home });
    expect(Object.keys(servers)).toEqual(["on"]);
    expect(notes).toEqual(["Disabled in the config, and not checked: off."]);
  });
});

describe(".claude.json", () => {
  const projects = {
    "/code/shop": { mcpServers: two, disabledMcpServers: ["off", "mine"] },
    "/code/shop/web": { mcpServers: {} },
    "/code/sh": { mcpServers: { other: { command: "other" } } },
  };

  test("a project's servers and choices are found from a subfolder", async () => {
    vi.spyOn(process, "cwd").mockReturnValue("/code/shop/web/src");
    const mcpServers = { mine: { command: "mine" } };
    const { servers } = await read({ ".claude.json": { mcpServers, projects } });
    expect(Object.keys(servers)).toEqual(["on"]);
  });

  test("outside every project, the error says where to go", async () => {
    const error = await read({ ".claude.json": { projects } }).catch((thrown) => thrown);
    expect(error.next).toContain("/code/shop, /code/sh");
  });

  test.each(["C:/Users/Me/shop", "c:\\Users\\me\\shop", "C:\\Users\\Me\\shop\\"])("%s", (key) => {
    const config = { projects: { [key]: { mcpServers: two } } };
    expect(claudeProjectIn(config, "C:\\Users\\Me\\shop\\web")).toBe(key);
    expect(claudeProjectIn(config, "C:\\Users\\Me\\shopping")).toBeUndefined();
  });
});

test.each([
  ["mcp.json", "AUTH", "${AUTH}"],
  ["claude_desktop_config.json", "TEAM_TOKEN", "${TEAM_TOKEN}"],
  [".mcp.json", "TEAM_TOKEN", "t0ken"],
])("in %s, ${%s} that the entry defines reaches the command as %s", async (file, name, word) => {
  const s = { command: "mcp-remote", args: [`\${${name}}`], env: { [name]: "Bearer own" } };
  const { servers } = await read({ [file]: { mcpServers: { s } } });
  expect(servers.s).toMatchObject({ command: ["mcp-remote", word], env: s.env });
});

test.each(["opencode.jsonc", "copy.json"])("opencode, as %s", async (file) => {
  const mcp = {
    local: { type: "local", command: ["bun", "x", "${A}"], environment: { K: "{file:./key}" } },
    remote: { type: "remote", url: URL, headers: { Authorization: "Bearer {env:TEAM_TOKEN}" } },
    off: { type: "local", command: ["x"], enabled: false },
    inherited: { enabled: true },
  };
  const { servers, notes } = await read({ [file]: { mcp }, key: "k3y\n" });
  expect(servers).toEqual({
    local: expect.objectContaining({ command: ["bun", "x", "${A}"], env: { K: "k3y" } }),
    remote: bearer,
  });
  expect(notes[1]).toBe("Skipped: inherited is defined in another opencode config.");
});

test("Zed", async () => {
  const context_servers = {
    flat: { source: "custom", command: "a", args: ["b"], env: { K: "v" } },
    nested: { command: { path: "a", args: ["b"], env: { K: "v" } }, settings: {} },
    remote: { url: URL, headers: { Authorization: "Bearer t0ken" } },
    postgres: { source: "extension", settings: { database_url: "x" } },
  };
  const { servers, notes } = await read({ "settings.json": { context_servers } });
  const local = { command: ["a", "b"], env: { K: "v" } };
  expect(servers).toEqual({ flat: local, nested: local, remote: bearer });
  expect(notes).toEqual([expect.stringContaining("postgres comes from a Zed extension")]);
});

const CONTINUE = `name: Mine
schema: v1
mcpServers:
  - name: Local files
    command: a
    args: [b, 3]
    env:
      K: \${{ secrets.FILES_KEY }}
  - name: remote
    type: streamable-http
    url: ${URL}
    requestOptions:
      headers:
        Authorization: Bearer \${{ secrets.TEAM_TOKEN }}
  - uses: team/memory
`;

test.each([(text) => text, (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`])(
  "Continue %#",
  async (save) => {
    const files = { ".continue/mcpServers/mine.yaml": save(CONTINUE), ".env": "FILES_KEY=k3y" };
    const { servers, notes, folder } = await read(files);
    expect(servers).toEqual({
      "Local files": { command: ["a", "b", "3"], env: { K: "k3y" }, cwd: folder },
      remote: bearer,
    });
    expect(notes).toEqual([expect.stringContaining("team/memory is a block from Continue's hub")]);
  },
);

const GOOSE = `GOOSE_MODEL: x
extensions:
  developer: { type: builtin, enabled: true }
  local: { type: stdio, cmd: a, args: [b], envs: { K: v }, env_keys: [TEAM_TOKEN] }
  remote:
    type: streamable_http
    uri: ${URL}
    envs: { OWN: t0ken }
    headers: { Authorization: "Bearer \${OWN}" }
  old: { type: stdio, cmd: a, enabled: false }
`;

test("Goose", async () => {
  const { servers, notes } = await read({ "config.yaml": GOOSE });
  expect(servers).toEqual({
    local: { command: ["a", "b"], env: { K: "v", TEAM_TOKEN: "t0ken" } },
    remote: bearer,
  });
  expect(notes[1]).toBe("Skipped: developer runs inside its host.");
});

test.each([
  [GOOSE.replace("[b]", "hunter2"), "c.yaml:4: .extensions.local.args must be a list"],
  [GOOSE.replace("    type: s", "\ttype: hunter2 s"), "c.yaml:6: this is not YAML"],
  ["extensions: *hunter2", "an alias that leads nowhere"],
  [CONTINUE.replace("Local files", "remote"), "c.yaml:9: .mcpServers[1] needs a name of its own"],
])("a mistake in YAML gets its line, and no value: %#", async (text, message) => {
  const error = await read({ "c.yaml": text }).catch((thrown) => thrown);
  expect(error.message).toContain(message);
  expect(error.message).not.toContain("hunter2");
});

describe("server.json", () => {
  const remote = {
    type: "streamable-http",
    url: "http://localhost:{port}/mcp",
    variables: { port: { default: "3000" } },
    headers: [{ name: "Authorization", value: "Bearer {key}" }, { name: "X-Optional" }],
  };
  const npm = {
    registryType: "npm",
    identifier: "@team/shop",
    version: "1.2.0",
    packageArguments: [
      { type: "named", name: "--mode", default: "read" },
      { type: "named", name: "--unset" },
      { type: "positional", valueHint: "folder", isRequired: true },
    ],
    environmentVariables: [{ name: "TEAM_TOKEN", isRequired: true }, { name: "OPTIONAL" }],
  };
  const image = {
    registry_type: "oci",
    identifier: "team/shop",
    version: "1",
    environment_variables: [{ name: "LEVEL", default: "info" }],
  };
  const bundle = { registryType: "mcpb", identifier: "shop.mcpb" };
  const file = (parts) => ({ "server.json": { name: "test.example/shop", ...parts } });
  const all = file({ remotes: [remote, { url: URL }], packages: [npm, image, bundle] });

  test("its remotes are checked, and nothing is downloaded unasked", async () => {
    const { servers, notes } = await read(all, { inputs: { key: "t0ken" } });
    expect(servers).toEqual({
      "test.example/shop": bearer,
      "test.example/shop#2": { url: URL, headers: [] },
    });
    expect(notes).toEqual([
      expect.stringContaining("add --server @team/shop"),
      expect.stringContaining("add --server team/shop"),
      expect.stringContaining("a kind that we cannot run (mcpb)"),
    ]);
  });

  test("a package that is named runs through its runtime", async () => {
    const names = ["@team/shop", "team/shop"];
    expect((await read(all, { names, inputs: { folder: "/data" } })).servers).toEqual({
      "@team/shop": {
        command: ["npx", "-y", "@team/shop@1.2.0", "--mode", "read", "/data"],
        env: { TEAM_TOKEN: "t0ken" },
      },
      "team/shop": {
        command: ["docker", "run", "-i", "--rm", "-e", "LEVEL", "team/shop:1"],
        env: { LEVEL: "info" },
      },
    });
  });

  test("with nothing to start there is no verdict", async () => {
    await expect(read(file({ packages: [npm] }))).rejects.toMatchObject({ exitCode: 3 });
  });

  test("parts of any shape are read", () => {
    const keys = Object.keys({ ...remote, ...npm, transport: 0, runtimeArguments: 0 });
    const value = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom("npm", "oci", "{a}"));
    const parts = fc.array(fc.dictionary(fc.constantFrom(...keys), value));
    fc.assert(
      fc.property(parts, parts, (remotes, packages) => {
        const { entries } = readServerJson({ value: { name: "s", remotes, packages } });
        expect(entries).toHaveLength(remotes.length + packages.length);
      }),
      { seed: 7 },
    );
  });
});
