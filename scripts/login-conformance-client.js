// The client for login-conformance.js. It does what a user would: it logs in, calls a tool, and
// logs in again when the command says so. All OAuth requests are the command's own.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const bin = fileURLToPath(new URL("../bin/mcp-witness.js", import.meta.url));
const url = process.argv.at(-1);
const given = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const state = mkdtempSync(join(tmpdir(), "mcp-witness-"));
process.on("exit", () => rmSync(state, { recursive: true, force: true }));

function witness(...args) {
  const env = { ...process.env, XDG_STATE_HOME: state, SECRET: given.client_secret };
  const { status, stdout, stderr } = spawnSync(process.execPath, [bin, ...args, url], {
    encoding: "utf8",
    env,
  });
  console.error(`${args[0]} ended with ${status}\n${stdout}${stderr}`);
  return { status, stdout, said: stdout + stderr };
}

const flags = ["--format", "json", "--browser", 'node -e "fetch(process.argv[1])" {url}'];
// The suite expects this id, and fetches nothing from it.
if (!given.client_id)
  flags.push("--client-metadata", "https://conformance-test.local/client-metadata.json");
else flags.push("--client-id", given.client_id);
if (given.client_secret) flags.push("--client-secret-env", "SECRET");
if (given.private_key_pem) {
  writeFileSync(join(state, "key.pem"), given.private_key_pem);
  flags.push("--client-key", join(state, "key.pem"));
}
if (process.env.MCP_CONFORMANCE_SCENARIO?.includes("client-credentials"))
  flags.push("--client-credentials");

function logIn(...more) {
  if (JSON.parse(witness("login", ...flags, ...more).stdout).login.stopped) process.exit(1);
  return witness("call", "--tool", "test-tool");
}

let call = logIn();
if (call.said.includes("mcp-witness login")) {
  const scope = /--scope '([^']+)'/.exec(call.said)?.[1];
  call = logIn(...(scope ? ["--scope", scope] : []));
}
process.exitCode = call.status;
