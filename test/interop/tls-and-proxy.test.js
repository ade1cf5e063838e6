// https, --ca, HTTPS_PROXY and NO_PROXY. openssl makes the certificate.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createSecureServer } from "node:http2";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { expect, test } from "vitest";
import { run, scratch, witness } from "../support/command.js";
import { plainHandler, serving } from "../support/plain-server.js";

async function secureServer(create = createTlsServer) {
  const [key, ca] = ["key.pem", "ca.pem"].map((name) => join(scratch(), name));
  const subject = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"];
  await run("openssl", [
    "req",
    "-x509",
    "-newkey",
    "rsa:2048",
    "-nodes",
    "-keyout",
    key,
    "-out",
    ca,
    ...subject,
  ]);
  const server = create({ key: readFileSync(key), cert: readFileSync(ca) }, plainHandler());
  return { url: await serving(undefined, server, "https"), ca };
}

async function proxy(status = 200) {
  const tunnels = [];
  const server = createServer().on("connect", ({ url }, client) => {
    tunnels.push(url);
    client.on("error", () => {}).write(`HTTP/1.1 ${status} X\r\n\r\n`);
    if (status !== 200) return client.end();
    client.pipe(connect(url.split(":")[1], "127.0.0.1").on("error", () => {})).pipe(client);
  });
  return { tunnels, address: new URL(await serving(undefined, server)).origin };
}

async function checked(args, { https = "", no = "" } = {}) {
  const env = { HTTPS_PROXY: https, https_proxy: https, NO_PROXY: no, no_proxy: no };
  const { code, stdout } = await witness(["check", "--quick", "--format", "json", ...args], {
    env,
  });
  return { code, problem: JSON.parse(stdout).problem };
}

test("an untrusted certificate names --ca, and with it the check runs", async () => {
  const { url, ca } = await secureServer();
  expect(await checked([url])).toMatchObject({
    code: 3,
    problem: { next: expect.stringContaining("--ca") },
  });
  expect(await checked(["--ca", ca, url])).toEqual({ code: 0 });
});

test("a server that speaks only HTTP/2 is not called a firewall", async () => {
  const { url, ca } = await secureServer((keys) => createSecureServer(keys));
  expect((await checked(["--ca", ca, url])).problem.cause).toContain("only HTTP/2");
});

test("HTTPS_PROXY is used, unless NO_PROXY names the host", async () => {
  const { url, ca } = await secureServer();
  const { address, tunnels } = await proxy();
  expect(await checked(["--ca", ca, url], { https: address, no: "127.0.0.1" })).toEqual({
    code: 0,
  });
  expect(tunnels).toEqual([]);
  expect(await checked(["--ca", ca, url], { https: address })).toEqual({ code: 0 });
  expect(new Set(tunnels)).toEqual(new Set([new URL(url).host]));
});

test("a proxy that refuses is named, and the server is not blamed", async () => {
  const { url, ca } = await secureServer();
  const { code, problem } = await checked(["--ca", ca, url], { https: (await proxy(403)).address });
  expect([code, problem.cause]).toEqual([3, expect.stringMatching(/proxy .* 403/)]);
});
