import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { readCapture } from "../../src/capture/open.ts";
import { framingOf, Http1Reader } from "../../src/record/http1.ts";
import { recordHttp } from "../../src/record/proxy.ts";
import { exchangesIn } from "../support/captures.js";
import { scratch, witness, witnessListening } from "../support/command.js";

const PING = '{"jsonrpc":"2.0","id":1,"method":"ping"}';
const PONG = '{"jsonrpc":"2.0","id":1,"result":{}}';
const post = (host, more = "") =>
  `POST /mcp HTTP/1.1\r\nhost: ${host}\r\n${more}Content-Length: 40\r\n\r\n${PING}`;
const OK = `HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: 36\r\n\r\n${PONG}`;
const STREAM =
  "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n";
const soon = (check) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

/** A socket that the test reads and writes by hand. */
function end(socket) {
  const side = { socket, heard: "", say: (text) => socket.write(text, "latin1") };
  side.hears = (text) => soon(() => expect(side.heard).toBe(text));
  side.closed = new Promise((resolve) => socket.on("close", resolve));
  socket.on("data", (bytes) => (side.heard += bytes.toString("latin1"))).on("error", () => {});
  onTestFinished(() => socket.destroy());
  return side;
}

async function bench(start = (url, out) => recordHttp({ url }, { out })) {
  const listener = net.createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  onTestFinished(() => listener.close());
  const host = `127.0.0.1:${listener.address().port}`;
  const out = join(scratch(), "capture.jsonl");
  const proxy = await start(`http://${host}/mcp`, out);
  onTestFinished(() => proxy.close?.());
  return {
    host,
    out,
    proxy,
    listener,
    client: end(net.connect(new URL(proxy.url).port, "127.0.0.1")),
    server: once(listener, "connection").then(([socket]) => end(socket)),
    recorded: async () => exchangesIn(await readCapture(out)),
  };
}

test("every byte passes as it was, but for the value of Host", async () => {
  const { client, server, host, out, recorded } = await bench();
  const request = (to) =>
    `POST /other?x=%7e HTTP/1.1\r\nX-a:1\r\nhOsT:  ${to}\r\nx-A: \xc3\xa0\r\nTransfer-Encoding: chunked\r\n\r\nA;ext\r\n${PING.slice(0, 10)}\r\n1e\r\n${PING.slice(10)}\r\n0\r\nTrailer: t\r\n\r\n`;
  const response = `HTTP/1.1 100 Continue\r\n\r\n${OK.replace("OK\r\n", "Fine\r\nb: 1\r\nB: 2\r\n")}`;
  client.say(request("localhost:1"));
  await (await server).hears(request(host));
  (await server).say(response);
  await client.hears(response);
  const [exchange] = await recorded();
  expect(exchange).toMatchObject({
    url: `http://${host}/other?x=%7e`,
    sent: PING,
    status: 200,
    body: PONG,
    how: "complete",
  });
  expect(exchange.headers.slice(0, 3)).toEqual([
    ["X-a", "1"],
    ["hOsT", host],
    ["x-A", "\xc3\xa0"],
  ]);
  expect((await readCapture(out)).header.notes).toEqual([`The recorder rewrote Host to ${host}.`]);
});

test("headers and events pass as they come, and a cut passes as a cut", async () => {
  const { client, server, recorded } = await bench();
  client.say(post("localhost"));
  (await server).say(STREAM);
  await client.hears(STREAM);
  (await server).say("4\r\n:a\n\n\r\n");
  await client.hears(`${STREAM}4\r\n:a\n\n\r\n`);
  (await server).socket.resetAndDestroy();
  await client.closed;
  expect(await recorded()).toMatchObject([{ body: ":a\n\n", how: "server-closed" }]);
});

test("a client that hangs up is hung up on the server", async () => {
  const { client, server, recorded } = await bench();
  client.say(post("localhost"));
  (await server).say(STREAM);
  await client.hears(STREAM);
  client.socket.destroy();
  await (
    await server
  ).closed;
  await soon(async () => expect(await recorded()).toMatchObject([{ how: "client-closed" }]));
});

test("a packed body passes packed and is recorded unpacked, also when a close ends it", async () => {
  const { client, server, recorded } = await bench();
  const response = `HTTP/1.0 200 OK\r\nContent-Encoding: gzip\r\n\r\n${gzipSync(PONG).toString("latin1")}`;
  client.say(post("localhost"));
  (await server).socket.end(response, "latin1");
  await client.closed;
  expect(client.heard).toBe(response);
  expect(await recorded()).toMatchObject([{ body: PONG, how: "complete" }]);
});

test.each([
  ["a foreign origin", post("localhost", "Origin: http://elsewhere.example\r\n"), 403],
  ["a foreign host", post("elsewhere.example"), 403],
  ["a TLS greeting", "\x16\x03\x01\x02", 400],
])("refuses %s", async (_, request, status) => {
  const { client, recorded } = await bench();
  client.say(request);
  await client.closed;
  expect(client.heard).toContain(`HTTP/1.1 ${status} `);
  expect(await recorded()).toEqual([]);
});

test("a server that is down gives 502, and the request stands as unsent", async () => {
  const { client, listener, recorded } = await bench();
  listener.close();
  client.say(post("localhost"));
  await client.closed;
  expect(client.heard).toMatch(/^HTTP\/1.1 502 [^]*refused the connection/);
  expect(await recorded()).toMatchObject([{ sent: PING, status: undefined, how: "unsent" }]);
});

const command =
  (...flags) =>
  (url, out) =>
    witnessListening(["record", "--out", out, "--port", "0", ...flags, url]);

test.each([
  [[], "Bearer REDACTED-1"],
  [["--no-redact"], "Bearer t0ps3cret"],
])("a killed recorder leaves a readable file (%s)", async (flags, stored) => {
  const { client, server, host, proxy, recorded } = await bench(command(...flags));
  const login = "Authorization: Bearer t0ps3cret\r\n";
  client.say(post("localhost", login));
  await (await server).hears(post(host, login));
  (await server).say(OK);
  await client.hears(OK);
  await proxy.stop("SIGKILL");
  const [{ headers, body }] = await recorded();
  expect([headers[1][1], body]).toEqual([stored, PONG]);
});

test("shows messages and breaches as they pass, and keeps the file that was there", async () => {
  const { client, server, proxy, out } = await bench((url, path) => {
    writeFileSync(path, "earlier");
    return command("-H", "X-Api-Key: k3y-k3y-k3y")(url, path);
  });
  client.say(post("localhost", "Accept: text/html\r\nMCP-Protocol-Version: 2025-11-25\r\n"));
  (await server).say(OK);
  await soon(() =>
    expect(proxy.output.stderr).toMatch(/→ ping #1[^]*\(client, MUST\)[^]*← result #1 to ping/),
  );
  expect((await server).heard).toContain("X-Api-Key: k3y-k3y-k3y\r\n\r\n");
  expect(await proxy.stop("SIGINT")).toMatchObject({ code: 0, stdout: `${proxy.url}\n` });
  expect(readFileSync(out, "utf8")).not.toContain("k3y");
  expect(readFileSync(out.replace(".jsonl", ".1.jsonl"), "utf8")).toBe("earlier");
});

test("a port in use, or a path that cannot be written, is a usage error", async () => {
  const { host, out } = await bench();
  const record = (...words) => witness(["record", ...words, `http://${host}/mcp`]);
  expect(await record("--out", out, "--port", host.split(":")[1])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is using it"),
  });
  expect(await record("--out", scratch())).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("it is a folder"),
  });
});

test("however the bytes are cut, the reader finds the same messages and loses nothing", () => {
  const text = `${OK}\r\n${STREAM}3\r\n\r\n0\r\n2;x\r\nab\r\n0\r\nT: 1\r\n\r\nHTTP/1.1 204 None\n\n`;
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(text.length), { maxLength: 60, size: "max" }), (cuts) => {
      const seen = { raw: "", bodies: "" };
      const reader = new Http1Reader(/^HTTP/, {
        head: ({ raw, headers }) => ((seen.raw += raw), framingOf(headers) ?? 0),
        body: (bytes, content) => ((seen.raw += bytes), (seen.bodies += content ? bytes : "")),
        end: () => (seen.bodies += "|"),
        lost: expect.unreachable,
      });
      const ends = [...cuts.sort((a, b) => a - b), text.length];
      ends.forEach((to, at) => reader.push(Buffer.from(text.slice(ends[at - 1] ?? 0, to))));
      expect(seen).toEqual({ raw: text, bodies: `${PONG}|\r\n0ab||` });
    }),
    { seed: 1 },
  );
});

const EARLY = "HTTP/1.1 401 Unauthorized\r\nContent-Length: 0\r\n\r\n";

test("a body that comes after the answer is kept, ahead of that answer", async () => {
  const { client, server, recorded } = await bench();
  client.say(post("localhost").slice(0, -30));
  (await server).say(EARLY);
  await client.hears(EARLY);
  client.say(PING.slice(-30));
  await soon(async () => expect(await recorded()).toMatchObject([{ sent: PING, status: 401 }]));
});

test("a large body is kept when the server answers at once and reads no more", async () => {
  const { client, server, recorded } = await bench();
  const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping", pad: "x".repeat(8 << 20) });
  client.say(
    `POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
  );
  (await server).socket.pause().end(EARLY);
  await client.hears(EARLY);
  await soon(async () => {
    const [{ sent, status }] = await recorded();
    expect([sent?.length, status]).toEqual([body.length, 401]);
  });
});

test("a body that never comes is unknown, and not empty", async () => {
  const { client, server, out } = await bench();
  client.say(post("localhost").slice(0, -30));
  (await server).say(EARLY);
  await client.hears(EARLY);
  client.socket.destroy();
  await soon(async () => {
    const { frames } = await readCapture(out);
    expect(frames.map(({ kind }) => kind)).toEqual(["request", "response", "end"]);
    expect([frames[0].text, frames[0].base64]).toEqual([undefined, undefined]);
  });
});
