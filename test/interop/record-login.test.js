// Published clients log in through the recorder, and neither side is accused of what it did not do.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { judge } from "../../src/api/judge.ts";
import { readCapture } from "../../src/capture/open.ts";
import { recordHttp } from "../../src/record/proxy.ts";
import { root, run, scratch, start } from "../support/command.js";
import { python } from "../support/outside.js";
import { startProtected } from "../support/protected.js";
import { startSdkAuthServer, TOKEN } from "../support/sdk-auth.js";
import { startSeparateIssuer } from "../support/separate-issuer.js";

const program =
  (command, file, ...args) =>
  async (url) => {
    const { code, stdout, stderr } = await run(command, [
      join(root, "test/support/clients", file),
      ...args,
      url,
    ]);
    expect(code, stderr).toBe(0);
    return stdout;
  };

async function mcpRemote(url) {
  const env = { MCP_REMOTE_CONFIG_DIR: scratch(), BROWSER: "true" };
  const { child, output } = start(join(root, "node_modules/.bin/mcp-remote"), [url], { env });
  onTestFinished(() => child.kill());
  const printed = (name, pattern) =>
    vi.waitFor(
      () => (expect(output[name], output.stderr).toMatch(pattern), pattern.exec(output[name])[0]),
      90_000,
    );
  const send = (message) =>
    child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  await fetch(await printed("stderr", /http:\S+code_challenge\S+(?=\s)/));
  const params = {
    protocolVersion: "2025-11-25",
    capabilities: {},
    clientInfo: { name: "host", version: "1" },
  };
  send({ id: 1, method: "initialize", params });
  await printed("stdout", /"serverInfo"/);
  send({ method: "notifications/initialized" });
  send({ id: 2, method: "tools/list" });
  return printed("stdout", /"tools":\[.*/);
}

const CLIENTS = {
  "TypeScript 1.x": program(process.execPath, "logs-in.js", "1"),
  "TypeScript 2.x": program(process.execPath, "logs-in.js", "2"),
  Python: program(python, "logs_in.py"),
  "mcp-remote": mcpRemote,
};
const SERVERS = {
  "our own authorization server": () => startProtected(),
  "the SDK's auth router": async () => ({
    url: await startSdkAuthServer(),
    secrets: [TOKEN, "one-time-code"],
  }),
  "a login page on another origin": () => startSeparateIssuer(),
};
const pairs = Object.keys(CLIENTS).flatMap((client) =>
  Object.keys(SERVERS).map((server) => [client, server]),
);

test.for(pairs)(
  "%s logs in through record to %s",
  { timeout: 180_000 },
  async ([client, server]) => {
    const { url, secrets = [] } = await SERVERS[server]();
    const out = join(scratch(), "login.jsonl");
    const proxy = await recordHttp({ url }, { out });
    onTestFinished(() => proxy.close());
    expect(await CLIENTS[client](proxy.url)).toMatch(/tool_0|hello|order/);
    await proxy.close();

    const { frames } = await readCapture(out);
    const token = frames.find(({ text }) => text?.includes("grant_type=authorization_code"));
    const form = Object.fromEntries(new URLSearchParams(token.text));
    expect(form).toMatchObject({
      resource: url,
      code: expect.stringMatching(/^REDACTED/),
      code_verifier: expect.stringMatching(/^REDACTED/),
    });
    for (const secret of secrets) expect(readFileSync(out, "utf8")).not.toContain(secret);
    const failures = (await judge(out)).results.filter(({ verdict }) => verdict === "fail");
    expect(failures.map(({ check, message }) => `${check}: ${message}`)).toEqual([]);
  },
);
