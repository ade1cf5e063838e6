// A repro is run by a real shell and real curl, and what arrives is held against the exchange.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { reproOf } from "../../src/script/shell/repro.ts";
import { commandLines, printf, word } from "../../src/script/shell/words.ts";
import { fromRaw } from "../../src/wire/headers.ts";
import { run, scratch } from "../support/command.js";

const NASTY = `'"; touch ran; $(touch ran) \`touch ran\` \\n %s ! é漢`;
const STREAM = [["Content-Type", "text/event-stream"]];

async function recorder(answer = (_, response) => response.end("ok")) {
  const seen = [];
  const server = createServer({ requireHostHeader: false }, async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const { method, url, rawHeaders } = request;
    seen.push({ method, url, headers: fromRaw(rawHeaders), body, at: performance.now() });
    answer(request, response, seen);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { seen, host, target: { kind: "http", url: `http://${host}/mcp` } };
}

const step = ({ url }, request, more) => ({
  transport: "http",
  at: 0,
  request: { method: "POST", url, headers: [], ...request },
  ending: "complete",
  ...more,
});

describe.each(["sh", "bash"])("in %s", (shell) => {
  /** Indented, as it is when copied from the terminal. */
  async function execute(script, { args = [], env } = {}) {
    const cwd = scratch();
    const input = script.replace(/^/gm, "    ");
    const done = await run(shell, ["-s", "--", ...args], {
      cwd,
      input,
      env: { no_proxy: "*", ...env },
    });
    expect(readdirSync(cwd)).toEqual([]);
    return done;
  }

  test("any text comes out as it went in", async () => {
    const units = fc.oneof(
      fc.constantFrom(...NASTY, "\n", "\0", "\x1b", "7"),
      fc.string({ unit: "binary", maxLength: 1 }),
    );
    const texts = fc.sample(fc.string({ unit: units, maxLength: 200, size: "max" }), {
      seed: 7,
      numRuns: 200,
    });
    const words = texts.map((text) => `${text.replaceAll("\0", "")}.`);
    const script = [
      ...texts.flatMap((text) => commandLines(printf([text]))),
      ...words.map((text) => `printf %s ${word(text)}`),
    ];
    expect((await execute(script.join("\n"))).stdout).toBe([...texts, ...words].join(""));
  });

  test("if asked, headers keep their case, order and duplicates, and curl adds none", async () => {
    const { seen, host, target } = await recorder();
    const body = `@${NASTY}\n\0${"x".repeat(200_000)}\n`;
    const headers = [
      ["aCCept", "a/b"],
      ["host", host],
      ["content-length", String(Buffer.byteLength(body))],
      ["X-Twice", NASTY.slice(0, -1)],
      ["x-twice", ""],
    ];
    const chunked = [
      ["Host", host],
      ["Transfer-Encoding", "chunked"],
    ];
    const steps = [
      step(target, { headers, body }),
      step(target, { method: "DELETE", headers: chunked, body: "@x" }),
    ];
    expect(await execute(reproOf(steps, target, { exact: true }))).toMatchObject({
      stderr: "",
      stdout: expect.stringMatching(/^HTTP\/1.1 200[^]*ok$/),
    });
    expect(seen).toMatchObject([
      { headers, body },
      { method: "DELETE", headers: chunked, body: "@x" },
    ]);
  });

  test("the session and the cursor are fresh, the pause is kept, and a stream stays open", async () => {
    let stream;
    const { seen, target } = await recorder((request, response) => {
      if (request.method === "GET") return (stream = response).flushHeaders();
      stream?.write("data: while open\n\n");
      response.setHeader("MCP-SESSION-ID", "new:1").end('{"nextCursor": "fresh"}');
    });
    const response = {
      status: 200,
      headers: [["Mcp-Session-Id", "old"]],
      body: '{"jsonrpc":"2.0","id":1,"result":{"nextCursor":"stale"}}',
    };
    const headers = [["mcp-session-id", "old"]];
    const steps = [
      step(target, { body: "{}" }, { response }),
      step(target, { method: "GET", headers }, { keptOpen: true, pauseMs: 400 }),
      step(target, { headers, body: '{"cursor":"stale","note":"old"}' }),
    ];
    expect((await execute(reproOf(steps, target))).stdout).toContain("data: while open");
    expect(seen[1].at - seen[0].at).toBeGreaterThan(399);
    expect(seen[2].headers).toContainEqual(["mcp-session-id", "new:1"]);
    expect(seen[2].body).toBe('{"cursor":"fresh","note":"old"}');
  });

  test("an HTTP+SSE endpoint is taken from the new stream, on the URL that is given", async () => {
    const { seen, target } = await recorder((request, response) =>
      request.method === "GET"
        ? response.write("event: endpoint\r\ndata: /in?s=new\r\n\r\n")
        : response.end(),
    );
    const old = { kind: "http", url: "http://127.0.0.1:1/mcp" };
    const response = { status: 200, headers: STREAM, body: "event: endpoint\ndata: /in?s=old\n\n" };
    const steps = [
      step(old, { method: "GET" }, { keptOpen: true, response }),
      step({ url: "http://127.0.0.1:1/in?s=old" }, { body: "{}" }),
    ];
    await execute(reproOf(steps, old, { arguments: true }), { args: [target.url] });
    expect(seen.map(({ url }) => url)).toEqual(["/mcp", "/in?s=new"]);
  });

  test.each([7, "q-7"])(
    "a reply goes out under the new id of the server's request, which was %s",
    async (old) => {
      const fresh = typeof old === "number" ? 81 : "q-81";
      const ask = (id) => JSON.stringify({ jsonrpc: "2.0", id, method: "ping", params: { id: 5 } });
      const reply = (id) => JSON.stringify({ jsonrpc: "2.0", id, result: {} });
      const { seen, target } = await recorder((_, response, { length }) =>
        length === 1 ? response.write(`data: ${ask(fresh)}\n\n`) : response.end(),
      );
      const response = { status: 200, headers: STREAM, body: `data: ${ask(old)}\n\n` };
      const steps = [
        step(target, { body: "{}" }, { response }),
        step(target, { body: reply(old) }),
      ];
      await execute(reproOf(steps, target));
      expect(seen[1].body).toBe(reply(fresh));

      const program = `process.stdin.on("data", (text) => console.log(/result/.test(text) ? String(text).trim() : '${ask(fresh)}'))`;
      const lines = [
        { transport: "stdio", at: 0, writes: ['{"method":"initialize"}\n'], lines: [ask(old)] },
        { transport: "stdio", at: 1, writes: [`${reply(old)}\n`], lines: [reply(old)] },
      ];
      const piped = reproOf(lines, { kind: "stdio", command: [process.execPath, "-e", program] });
      expect((await execute(piped)).stdout).toContain(reply(fresh));
    },
  );

  test("a secret comes from the environment, and nothing is sent without it", async () => {
    const { seen, target } = await recorder();
    const script = reproOf(
      [step(target, { headers: [["Authorization", "Bearer REDACTED-1"]] })],
      target,
    );
    expect((await execute(script)).stderr).toContain("MCP_TOKEN");
    expect(seen).toEqual([]);
    await execute(script, { env: { MCP_TOKEN: "s3 $x" } });
    expect(seen[0].headers).toContainEqual(["Authorization", "Bearer s3 $x"]);
  });

  test("on stdio, writes stay split or joined though the server starts slowly and never exits", async () => {
    const folder = scratch();
    const program = `setInterval(() => {}, 1000); setTimeout(() => process.stdin.on("data", (text) => {
      fs.appendFileSync("reads", JSON.stringify(String(text)) + "\\n");
      if (text.at(-1) === 10) console.log('{"result":1}');
    }), 500)`;
    const writes = [["first\n"], ["sp", "lit\n"], [`${NASTY}\ntwo\n`]];
    const steps = writes.map((own) => ({
      transport: "stdio",
      at: 0,
      writes: own,
      lines: ['{"result":1}'],
    }));
    const target = { kind: "stdio", command: [process.execPath, "-e", program], cwd: folder };
    expect((await execute(reproOf(steps, target))).stdout).toBe('{"result":1}\n'.repeat(3));
    const reads = readFileSync(join(folder, "reads"), "utf8").trim().split("\n");
    expect(reads.map((line) => JSON.parse(line))).toEqual(writes.flat());
  });
});

test("a stored exchange cannot make curl read a file or leave HTTP", () => {
  const target = { kind: "http", url: "http://127.0.0.1:1/" };
  expect(reproOf([step({ url: "file:///notes.txt" })], target)).toBe("");
  expect(reproOf([step(target, { headers: [["@notes.txt", ""]] })], target)).not.toContain("notes");
});
