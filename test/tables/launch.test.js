// "It works in my terminal": each entry here passes its check, and fails as its host starts it.
import { execFileSync } from "node:child_process";
import { chmodSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, test } from "vitest";
import { folderOf } from "../replay/support.js";
import { witness } from "../support/command.js";

const DESKTOP = "claude_desktop_config.json";
const CODEX = ".codex/config.toml";
const node = process.execPath;

const SERVER = `
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const serverInfo = { name: "small", version: "1" };
  const result = method === "initialize" ? { protocolVersion: "2025-11-25", capabilities: {}, serverInfo } : {};
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

const json = (s) => JSON.stringify({ mcpServers: { s } });
const toml = (folder, more = "") =>
  `[mcp_servers.s]\ncommand = "${node}"\nargs = ["${folder}/server.cjs"]\n${more}`;
const plain = (folder) => json({ command: node, args: [join(folder, "server.cjs")] });

/** `before` runs ahead of the server. `config` gets the folder, and gives the config's text. */
function setUp(file, config, { before = "", env = {} } = {}) {
  const folder = folderOf({
    [file]: "",
    "server.cjs": `(async () => { ${before}; ${SERVER} })()`,
    "data.txt": "",
    "bin/wrapper": '#!/bin/sh\nexec own-node "$@"\n',
  });
  chmodSync(join(folder, "bin/wrapper"), 0o755);
  symlinkSync(node, join(folder, "bin/own-node"));
  const path = join(folder, file);
  writeFileSync(path, config(folder));
  const PATH = [join(folder, "bin"), process.env.PATH].join(delimiter);
  const home = folderOf({ ".profile": "export FROM_PROFILE=1; echo Welcome" });
  const options = { cwd: folder, env: { PATH, HOME: home, SHELL: "/bin/sh", ...env } };
  const check = async () => {
    const args = ["check", "--config", file, "--only", "launch", "--revision", "2025-11-25"];
    const { code, stdout } = await witness([...args, "--format", "json"], options);
    const { results } = JSON.parse(stdout);
    const found = results.filter(({ verdict }) => verdict !== "pass");
    return { code, stdout, results, found, ids: found.map(({ check }) => check) };
  };
  return { folder, path, options, check };
}

const script = (folder) => [join(folder, "server.cjs")];
const needs = (name) => `if (!process.env.${name}) process.exit(1)`;

describe.concurrent("launch", () => {
  test.for([
    {
      name: "a command that is not on the host's PATH",
      config: (folder) => json({ command: "own-node", args: script(folder) }),
      ids: ["launch/command-found"],
      says: "bin/own-node is not on the host's PATH",
    },
    {
      name: "a command that starts another which is not",
      config: (folder) => json({ command: join(folder, "bin/wrapper"), args: script(folder) }),
      ids: ["launch/command-found"],
      says: "it needs a program from",
    },
    {
      name: "a relative path",
      config: () => json({ command: node, args: ["server.cjs"] }),
      ids: ["launch/working-folder"],
      says: "server.cjs is a relative path",
    },
    {
      name: "a file that the server looks for in its working folder",
      config: plain,
      before: 'require("node:fs").readFileSync("data.txt")',
      ids: ["launch/working-folder"],
      says: "it has to run in",
    },
    {
      name: "two causes at once",
      config: () => json({ command: "own-node", args: ["server.cjs"] }),
      ids: ["launch/command-found", "launch/working-folder"],
      says: "PATH",
    },
    {
      name: "a variable that Codex does not pass on",
      file: CODEX,
      config: toml,
      before: 'if (!process.env.SHOP_DB) throw new Error("Set SHOP_DB")',
      ids: ["launch/variables"],
      says: "the variable SHOP_DB",
    },
    {
      name: "a key that Gemini CLI holds back",
      file: ".gemini/settings.json",
      config: plain,
      before: needs("SHOP_KEY"),
      ids: ["launch/variables"],
      says: "the variable SHOP_KEY",
    },
    {
      name: "a whole line as the command",
      config: (folder) => json({ command: `${node} ${script(folder)}` }),
      ids: ["launch/variables"],
      says: "as it is written",
    },
  ])("$name is told apart, and the mended entry starts", async (row, { expect }) => {
    const env = { SHOP_DB: "hunter", SHOP_KEY: "hunter2-k3y" };
    const { check, path, options } = setUp(row.file ?? DESKTOP, row.config, { ...row, env });
    const { code, stdout, found, ids } = await check();
    expect([code, ids]).toEqual([0, row.ids]);
    const [{ verdict, message, evidence }] = found;
    expect([verdict, message]).toEqual(["advisory", expect.stringContaining(row.says)]);
    expect(stdout).not.toContain("hunter");
    const asTerminal = { ...options, env: { ...process.env, ...options.env }, stdio: "ignore" };
    expect(() => execFileSync("sh", ["-c", evidence.repro], asTerminal)).toThrow();

    writeFileSync(path, evidence.entry);
    expect((await check()).ids).toEqual([]);
  });

  test("an editor has its login shell's variables, and not the terminal's", async ({ expect }) => {
    const before = `${needs("FROM_PROFILE")}; ${needs("SHOP_DB")}`;
    const env = { FROM_PROFILE: "1", SHOP_DB: "hunter" };
    const { found } = await setUp(".cursor/mcp.json", plain, { before, env }).check();
    expect(found.map(({ evidence }) => JSON.parse(evidence.entry).mcpServers.s.env)).toEqual([
      { SHOP_DB: "<the value of SHOP_DB>" },
    ]);
  });

  test("a slow first start is told from the rest", async ({ expect }) => {
    const before = `
      const fs = require("node:fs");
      fs.appendFileSync("starts", "x");
      if (fs.readFileSync("starts").length === 1) await new Promise((go) => setTimeout(go, 4500))`;
    const config = (folder) => toml(folder, "startup_timeout_sec = 4");
    const { check, folder } = setUp(CODEX, config, { before });
    const { code, ids, found } = await check();
    expect([code, ids]).toEqual([0, ["launch/start-up-time"]]);
    expect(found[0].message).toContain("Codex gives up after 4 s");
    expect(found[0].evidence.entry).toMatch(/startup_timeout_sec = \d\d/);
    expect(readFileSync(join(folder, "starts")).length).toBeGreaterThan(2);
  });

  test("a command that needs nothing of the terminal passes", async ({ expect }) => {
    const { results } = await setUp(DESKTOP, plain).check();
    expect(results.map(({ verdict }) => verdict)).toEqual(Array(4).fill("pass"));
  });

  test("one that fails in the terminal too is not put down to its host", async ({ expect }) => {
    const { code, results } = await setUp(DESKTOP, plain, { before: needs("NEVER_SET") }).check();
    expect([code, results]).toEqual([3, []]);
  });
});
