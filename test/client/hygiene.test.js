import { once } from "node:events";
import { createServer as createHttp2Server } from "node:http2";
import { createServer } from "node:net";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { proxyFor } from "../../src/client/proxy.ts";
import { check } from "../../src/index.ts";
import { retryAfterMs } from "../../src/wire/headers.ts";
import { bin, root, start } from "../support/command.js";
import { plainCommand, serving } from "../support/plain-server.js";

afterEach(() => vi.unstubAllEnvs());

function useProxy(proxy, exempt = "") {
  for (const name of ["https_proxy", "no_proxy", "all_proxy", "ALL_PROXY"]) vi.stubEnv(name, "");
  vi.stubEnv("HTTPS_PROXY", proxy);
  vi.stubEnv("NO_PROXY", exempt);
}

test.each([
  "Sun, 06 Nov 1994 08:49:37 GMT",
  "Sunday, 06-Nov-94 08:49:37 GMT",
  "Sun Nov  6 08:49:37 1994",
])("Retry-After: %s is in GMT wherever we are", (date) => {
  vi.stubEnv("TZ", "America/New_York");
  expect(retryAfterMs([["Retry-After", date]], Date.UTC(1994, 10, 6, 8, 49, 30))).toBe(7000);
});

test.each([
  ["*", "a.example.com", true],
  ["x.test, A.example.com", "a.example.com", true],
  ["example.com", "a.example.com", false],
  [".example.com", "a.example.com", true],
  ["*.example.com", "a.example.com", true],
  [".example.com", "example.com", false],
  ["example.com:443", "example.com", true],
  ["example.com:8443", "example.com", false],
  ["10.1.2.3", "10.1.2.3", true],
  ["10.0.0.0/8", "10.1.2.3", false],
  ["10.*", "10.1.2.3", false],
  ["[::1]", "[::1]", true],
  ["::1", "[::1]", false],
  ["https://example.com", "example.com", false],
])("NO_PROXY=%s exempts %s: %s", (exempt, host, direct) => {
  useProxy("proxy.test:3128", exempt);
  expect(proxyFor(new URL(`https://${host}/`))?.href).toBe(
    direct ? undefined : "http://proxy.test:3128/",
  );
});

const rawServer = (onSocket) =>
  serving(
    undefined,
    createServer((socket) => onSocket(socket.on("error", () => {}))),
  );

test.each([
  ["is no URL", () => "http://user:hunter2-secret@[", /HTTPS_PROXY is not the URL/],
  ["is for SOCKS", () => "socks5://127.0.0.1:1", /HTTPS_PROXY is not the URL/],
  ["hangs up", () => rawServer((socket) => socket.destroy()), /the proxy .* opened no tunnel/],
  ["speaks no HTTP", () => rawServer((socket) => socket.end("SSH-2.0\r\n")), /the proxy /],
  ["says nothing", () => rawServer((socket) => socket.resume()), /the proxy .* does not answer/],
])("a proxy that %s is named, and not the server", async (name, proxy, cause) => {
  const url = (await rawServer((socket) => socket.destroy())).replace("http", "https");
  useProxy(await proxy());
  const { problem } = await check(url, { timeoutMs: name === "says nothing" ? 300 : 30_000 });
  expect(problem.cause).toMatch(cause);
  expect(problem.cause).not.toMatch(/server failed|hunter2/);
  expect(problem.next).toContain("HTTPS_PROXY");
});

test("a server that speaks only HTTP/2 is named as such", async () => {
  const server = createHttp2Server().on("sessionError", () => {});
  const { problem } = await check(await serving(undefined, server));
  expect(problem.cause).toContain("only HTTP/2");
});

const library = `import { check } from "${root}dist/index.js"; await check({ command: process.argv.slice(1) });`;

test.skipIf(process.platform === "win32").each([
  ["SIGQUIT", "command", [bin, "check", "--"]],
  ["SIGUSR2", "command", [bin, "check", "--"]],
  ["SIGINT", "library", ["--input-type=module", "-e", library]],
])("%s to the %s leaves no server behind", async (signal, _, args) => {
  const witness = createServer();
  const { port } = new URL(await serving(undefined, witness));
  // It ignores the end of its input, and lives for as long as its connection to this test.
  const command = plainCommand({
    start: `require("node:net").connect(${port}, "127.0.0.1").on("close", () => process.exit());`,
    each: "return;",
  });
  const { child, done } = start(process.execPath, [...args, ...command]);
  const [socket] = await once(witness, "connection");
  onTestFinished(() => socket.destroy());
  const gone = new Promise((resolve) =>
    socket
      .on("error", () => {})
      .on("close", resolve)
      .resume(),
  );
  child.kill(signal);
  await done;
  await gone;
  expect(socket.destroyed).toBe(true);
});
