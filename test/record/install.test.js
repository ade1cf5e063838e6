import {
  copyFileSync,
  existsSync,
  lstatSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readCapture } from "../../src/capture/open.ts";
import { readConfigFile } from "../../src/config/config-file.ts";
import { installRecorder, uninstallRecorder } from "../../src/record/install/install.ts";
import { root, run, scratch, witness } from "../support/command.js";

const OPTIONS = {
  server: "a",
  out: "/tmp/a.jsonl",
  program: ["node", "/x/mcp-witness.js"],
  flags: [],
};
const RECORDER = ["node", "/x/mcp-witness.js", "record", "--out", "/tmp/a.jsonl", "--"];

function config(name, content) {
  const path = join(scratch(), name);
  writeFileSync(path, content, { mode: 0o600 });
  return path;
}
const fieldsOf = async (path, name = "a") =>
  (await readConfigFile(path)).entries.find((entry) => entry.name === name).fields;
const JSONC =
  '\uFEFF{\r\n\t// mine\r\n\t"servers": {\r\n\t\t"a": {\r\n\t\t\t"command": "srv", // why\r\n\t\t\t"args": [\r\n\t\t\t\t"-x", /* mine */\r\n\t\t\t],\r\n\t\t},\r\n\t},\r\n}';

test.each([
  ["mcp.json", JSONC, ["srv", "-x"]],
  ["mcp.json", Buffer.from(JSONC, "utf16le"), ["srv", "-x"]],
  ["mcp.json", '{"mcpServers":{"a":{"command":"srv"}}} // mine', ["srv"]],
  ["mcp.json", '{"mcpServers":{"a":{"args":[],"command":"srv"}}} // mine', ["srv"]],
  ["mcp.json", '{"mcpServers":{"a":{"command":"npx -y srv"}}} // mine', ["npx", "-y", "srv"]],
  ["opencode.json", '{"mcp":{"a":{"type":"local","command":["srv","-x"]}}} // mine', ["srv", "-x"]],
  ["config.toml", "[mcp_servers.a] # mine\ncommand = 'srv'\nargs = [ '-x' ]\n", ["srv", "-x"]],
  ["config.toml", "[mcp_servers]\na.command = 'srv' # mine\nb = { command = 'b' }", ["srv"]],
  ["config.toml", "[mcp_servers]\na = { command = 'srv' } # mine", ["srv"]],
  [
    "config.yaml",
    "mcpServers:\n  - name: a # mine\n    command: srv\n    args:\n      - -x\n",
    ["srv", "-x"],
  ],
  ["config.yaml", "mcpServers:\n  - command: srv # mine\n    name: a\n", ["srv"]],
])(
  "the recorder goes into %s, and comes out leaving every byte as it was (%#)",
  async (name, content, words) => {
    const path = config(name, content);
    const before = readFileSync(path);
    const { backup } = await installRecorder(path, OPTIONS);
    const { command, args = [] } = await fieldsOf(path);
    expect([command, args].flat()).toEqual([...RECORDER, ...words]);
    expect(readFileSync(path, "latin1").replaceAll("\0", "")).toContain("mine");
    expect(readFileSync(backup)).toEqual(before);
    for (const file of [path, backup]) expect(statSync(file).mode & 0o777).toBe(0o600);
    await expect(installRecorder(path, OPTIONS)).rejects.toThrow(/already/);
    expect(await uninstallRecorder(path)).toEqual({ servers: ["a"] });
    expect(readFileSync(path)).toEqual(before);
    expect(existsSync(backup)).toBe(false);
  },
);

test("what the user or the client changed in between stays, and a link stays a link", async () => {
  const servers = { a: { command: "srv" }, b: { url: "https://api.example/mcp?key=${KEY}" } };
  const real = config("real.json", JSON.stringify({ mcpServers: servers }));
  const path = join(scratch(), "mcp.json");
  symlinkSync(real, path);
  const { toRun } = await installRecorder(path, { ...OPTIONS, server: "b", port: 4567 });
  expect(toRun.slice(-3)).toEqual(["--port", "4567", "https://api.example/mcp"]);
  await installRecorder(path, OPTIONS);
  expect((await fieldsOf(path, "b")).url).toBe("http://127.0.0.1:4567/mcp?key=${KEY}");
  const rewritten = { ...JSON.parse(readFileSync(path)), theme: "dark" };
  rewritten.mcpServers.a.args.push("--new");
  writeFileSync(path, JSON.stringify(rewritten, null, 2));

  const { backup } = await uninstallRecorder(path);
  const mcpServers = { ...servers, a: { command: "srv", args: ["--new"] } };
  expect(JSON.parse(readFileSync(path))).toEqual({ mcpServers, theme: "dark" });
  expect(JSON.parse(readFileSync(backup))).toEqual({ mcpServers: servers });
  expect(lstatSync(path).isSymbolicLink()).toBe(true);
});

test.each([
  ["mcp.json", '{"mcpServers":{"b":{"command":"b"},"c":{"command":"c"}}}', /no server "a"/],
  ["mcp.json", '{"mcpServers":{"a":{"url":"https://${HOST}/mcp"}}}', /not written out/],
  [
    "config.yaml",
    "x: &x [-x]\nmcpServers:\n  - name: a\n    command: srv\n    args: *x\n",
    /cannot edit safely/,
  ],
])("%s is left alone when it cannot be edited (%#)", async (name, content, message) => {
  const path = config(name, content);
  await expect(installRecorder(path, OPTIONS)).rejects.toThrow(message);
  expect(readFileSync(path, "utf8")).toBe(content);
});

test("the installed command records its server", async () => {
  const path = config("mcp.json", '{"mcpServers":{"a":{"command":"cat"}}}');
  const out = join(scratch(), "a.jsonl");
  expect((await witness(["record", "--install", path, "--out", out])).code).toBe(0);
  const { command, args } = await fieldsOf(path);
  expect((await run(command, args, { input: "hello\n" })).stdout).toBe("hello\n");
  expect((await readCapture(out)).frames).toContainEqual(
    expect.objectContaining({ kind: "stdout", text: "hello\n" }),
  );
  expect((await witness(["record", "--uninstall", path])).stdout).toContain('out of "a"');
});

const withUrls = (a, b) => JSON.stringify({ mcpServers: { a: { url: a }, b: { url: b } } });

test("what the user changes in a URL stays, whether it is recorded or not", async () => {
  const path = config("mcp.json", withUrls("https://a.test/mcp?key=OLD", "http://localhost:3/mcp"));
  await installRecorder(path, OPTIONS);
  const edited = readFileSync(path, "utf8").replace("OLD", "NEW").replace("localhost", "127.0.0.1");
  writeFileSync(path, edited);
  expect((await uninstallRecorder(path)).servers).toEqual(["a"]);
  const due = withUrls("https://a.test/mcp?key=NEW", "http://127.0.0.1:3/mcp");
  expect(readFileSync(path, "utf8")).toBe(due);
  expect(existsSync(`${path}.record-origins`)).toBe(false);
});

test("the origins that were saved in format 1 are read", async () => {
  const path = config("mcp.json", withUrls("http://127.0.0.1:4567/mcp", "https://b.test/mcp"));
  copyFileSync(join(root, "test/stored/record-origins-1.json"), `${path}.record-origins`);
  await uninstallRecorder(path);
  expect((await fieldsOf(path)).url).toBe("https://a.test/mcp");
});
