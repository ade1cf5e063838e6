import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { exitCodeOf, replay } from "../../src/index.ts";
import { startDemo } from "../../src/api/demo.ts";
import { root, witness } from "../support/command.js";
import { folderOf, HANDSHAKE, INITIALIZE, recorder, rpc } from "./support.js";

const memory = join(root, "node_modules/@modelcontextprotocol/server-memory/dist/index.js");
const script = (code) => ({ command: [process.execPath, "-e", code] });
const onLine = (code) =>
  script(`require("readline").createInterface(process.stdin).on("line", (line) => { ${code} })`);

async function one(http, jq, against, options) {
  const folder = folderOf({ "a.http": http, ...(jq && { "a.jq": jq }) });
  const report = await replay([folder], { against, ...options });
  return { ...report.results[0], report, code: exitCodeOf(report) };
}

async function demo() {
  const started = await startDemo();
  onTestFinished(() => started.close());
  return started;
}

describe("the command", () => {
  const files = {
    "tools.http": HANDSHAKE,
    "tools.jq": ".response.result.tools | length > 0",
    "more/none.http": HANDSHAKE,
    "more/none.jq": ".answers[0].response.id == 1, (.response.result.tools | length == 0)",
  };

  test("exits 0 when the filters hold, and 1 when one does not", async () => {
    const { url } = await demo();
    const folder = folderOf(files);
    expect((await witness(["replay", join(folder, "tools.http"), "--against", url])).code).toBe(0);
    const { code, stdout } = await witness([
      "replay",
      "--format",
      "json",
      folder,
      "--against",
      url,
    ]);
    expect(code).toBe(1);
    expect(JSON.parse(stdout).results).toMatchObject([
      { check: "fixture/more/none", verdict: "fail", message: expect.stringContaining("output 2") },
      { check: "fixture/tools", verdict: "pass", revision: "2025-11-25" },
    ]);
  });

  test("sends the same file to an official server on stdio", async () => {
    const args = ["replay", "--format", "json", folderOf(files), "--", process.execPath, memory];
    const { results } = JSON.parse((await witness(args)).stdout);
    expect(results.map(({ verdict }) => verdict)).toEqual(["fail", "pass"]);
    expect(results[1].evidence.trial[0].writes[0]).toMatch(/^[^\n]+\n$/);
  });

  test.each([
    [{ "b.http": "GET {{url}}\nA: {{nope}}" }, "b.http:2: {{nope}} has no value"],
    [{ "b.http": "@a = {{b}}\n@b = {{a}}\nGET {{url}}\nA: {{a}}" }, "never reaches a value"],
    [
      { "b.http": "GET {{url}}\nA: {{x.response.body}}" },
      'b.http:2: No request before line 1 is named "x"',
    ],
    [{ "b.http": "GET {{url}}", "b.jq": "# a\n.a |\n| ." }, "b.jq:3: syntax error"],
    [{ "b.http": "GET {{url}}", "b.jq": "# a\n" }, "b.jq:1: it holds no filter"],
  ])("sends nothing when any file has a mistake: %j", async (mistaken, message) => {
    const { url, seen } = await recorder();
    const folder = folderOf({ "a.http": "GET {{url}}", ...mistaken });
    const { code, stderr } = await witness(["replay", folder, "--against", url]);
    expect([code, seen]).toEqual([2, []]);
    expect(stderr).toContain(message);
  });

  test("keeps credentials from a server that only the file names", async () => {
    const { url, seen } = await recorder();
    const { code } = await witness(["replay", folderOf({ "a.http": url }), "-H", "X-Key: k"]);
    expect([code, seen]).toEqual([2, []]);
  });

  test("refuses a folder without fixtures", async () => {
    const { code, stderr } = await witness(["replay", folderOf({})]);
    expect([code, stderr]).toEqual([2, expect.stringContaining("There is no .http file")]);
  });
});

describe("over HTTP", () => {
  test("the manual's example passes on the demo", async () => {
    const manual = readFileSync(join(root, "docs/replay.md"), "utf8");
    const [http, jq] = ["http", "jq"].map(
      (kind) => manual.split(`\`\`\`${kind}\n`)[1].split("```")[0],
    );
    expect((await one(http, jq, { url: (await demo()).url })).verdict).toBe("pass");
  });

  test("keeps the case, order and duplicates of headers, and the bytes of a body", async () => {
    const { url, seen } = await recorder();
    const body = '{ "id" : 42.0,\n\t"é": 9007199254740993 }';
    await one(`POST ${url}\nzZ: 1\ncontent-length: 1\nA: 2\nzz: 3\nEmpty:\n\n${body}\n\n`);
    expect(seen[0].body).toBe(body);
    expect(seen[0].rawHeaders.slice(2, 12).join()).toBe(
      `zZ,1,content-length,${Buffer.byteLength(body)},A,2,zz,3,Empty,`,
    );
  });

  test.each([
    ["UTF-8 with a BOM and CRLF", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("reads %s", async (_, save) => {
    const { url } = await demo();
    expect((await one(save(HANDSHAKE), save("# ok\n.status == 200\n"), { url })).verdict).toBe(
      "pass",
    );
  });

  test("moves the file's server to --against, and contacts no other", async () => {
    const [named, written, other] = await Promise.all([recorder(), recorder(), recorder()]);
    const file = `GET ${written.origin}/health\n###\nPOST ${written.origin}/v1\n\n${rpc(undefined, "x")}\n###\nGET ${other.url}`;
    const { verdict, code } = await one(file, undefined, { url: named.url });
    expect(named.seen.map(({ url }) => url)).toEqual(["/health", "/mcp"]);
    expect([written.seen, other.seen, verdict, code]).toEqual([[], [], "inconclusive", 3]);
  });

  test("an answer's value stays one value, and cannot redirect a request", async () => {
    const other = await recorder();
    const value = 'a", "admin": "{{$guid}}\\';
    const { url, seen } = await recorder((_, response) =>
      response.end(JSON.stringify({ value, n: 7, to: other.url })),
    );
    const file = `# @name a\nGET ${url}\n###\nPOST ${url}\n\n{"v": "{{a.response.body.$.value}}", "n": {{a.response.body.n}}}\n###\nGET {{a.response.body.$.to}}`;
    expect((await one(file)).verdict).toBe("inconclusive");
    expect([JSON.parse(seen[1].body), other.seen]).toEqual([{ v: value, n: 7 }, []]);
  });

  test("takes variables from the environments, and keeps their secrets out of the report", async () => {
    const { url, seen } = await recorder((request, response) => response.end(request.body));
    const folder = folderOf({
      "http-client.env.json": JSON.stringify({ dev: { url, a: "shadowed" }, $shared: { b: 2 } }),
      "http-client.private.env.json": '{ "dev": { "c": "private-value", }, // mine\n }',
      "x/.env": "export D='dotenv-value' # mine",
      "x/body.txt": "{{a}} {{b}} {{c}} {{$dotenv D}} {{%e}}",
      "x/a.http": "@a = 1\nPOST {{url}}\nAuthorization: Basic me pw\n\n<@ ./body.txt",
    });
    const report = await replay([folder], { environment: "dev", variables: { e: "x y" } });
    expect(seen[0].body).toBe("1 2 private-value dotenv-value x%20y");
    expect(seen[0].headers.authorization).toBe(`Basic ${btoa("me:pw")}`);
    expect(JSON.stringify(report)).not.toMatch(/private-value|dotenv-value/);
  });

  test("pauses, and keeps a stream open while later steps run", async () => {
    let stream;
    const { url, seen } = await recorder(({ method }, response) => {
      if (method === "GET") {
        stream = response.writeHead(200, { "content-type": "text/event-stream" });
        stream.write(`id: e1\ndata: ${rpc("s-1", "ping")}\n\n`);
      } else {
        stream.end(`data: ${rpc(undefined, "notifications/later")}\n\n`);
        response.writeHead(202).end();
      }
    });
    const file = `# @name s\n# @open\nGET {{url}}\n###\n# @pause 200ms\nPOST {{url}}\nL: {{s.response.lastEventId}}\n\n{"jsonrpc":"2.0","id":"{{s.response.requests[0].id}}","result":{}}`;
    const filter = '[.answers[0].messages[].method] == ["ping", "notifications/later"]';
    const { verdict, evidence } = await one(file, filter, { url });
    expect([verdict, seen[1].headers.l, JSON.parse(seen[1].body).id]).toEqual([
      "pass",
      "e1",
      "s-1",
    ]);
    expect(evidence.trial[1].at - evidence.trial[0].at).toBeGreaterThan(190);
  });

  test.each([
    ["yields nothing", "empty", "fail"],
    ["yields null", ".nope", "fail"],
    ["raises an error", 'error("why")', "fail"],
    ["begins with a minus", "-1 < .status", "pass"],
    ["never ends", "def f: f; f", "inconclusive"],
  ])("a filter that %s", async (_, filter, verdict) => {
    const { url } = await recorder();
    const folder = folderOf({ "a.http": url, "a.jq": filter, "b.http": url, "b.jq": "true" });
    const { results } = await replay([folder], { timeoutMs: 3000 });
    expect(results.map((result) => result.verdict)).toEqual([verdict, "pass"]);
  });

  test.each([
    ["an error", 1, (response) => response.end('{"jsonrpc":"2.0","id":1,"error":{"code":-1}}')],
    ["500", 1, (response) => response.writeHead(500).end()],
    ["no answer", 1, () => {}],
    ["a reset", 1, (response) => response.destroy()],
    ["401", 3, (response) => response.writeHead(401).end()],
    ["429", 3, (response) => response.writeHead(429).end()],
    ["a result", 0, (response) => response.end('{"jsonrpc":"2.0","id":1,"result":{}}')],
  ])("without a filter, %s exits %i", async (name, code, respond) => {
    const { url } = await recorder((_, response) => respond(response));
    const options = name === "no answer" ? { timeoutMs: 300 } : {};
    expect((await one(`POST {{url}}\n\n${INITIALIZE}`, undefined, { url }, options)).code).toBe(
      code,
    );
  });

  test("a server that is not there gets no verdict", async () => {
    const { url, close } = await startDemo();
    await close();
    expect(await one(HANDSHAKE, "true", { url })).toMatchObject({
      verdict: "inconclusive",
      code: 3,
    });
  });
});

describe("over stdio", () => {
  const file = `POST {{url}}\n\n${rpc("7", "ping")}`;
  const answer = (id) => `console.log(JSON.stringify({ jsonrpc: "2.0", id: ${id}, result: {} }))`;

  test("a response under the wrong id reaches the filter", async () => {
    const result = await one(file, '.response.id == "7"', onLine(answer(7)));
    expect(result).toMatchObject({ verdict: "fail", message: expect.stringContaining("a result") });
  });

  test("a server that dies of the request fails, and one that cannot start does not", async () => {
    const picky = onLine(`if (line.includes('"7"')) process.exit(4); ${answer(1)}`);
    expect(await one(file, undefined, picky)).toMatchObject({ verdict: "fail", code: 1 });
    const dead = await one(file, undefined, script('console.error("no key"); process.exit(4)'));
    expect(dead).toMatchObject({ code: 3, report: { problem: { stderr: "no key\n" } } });
    expect((await one(file, undefined, { command: ["no-such-command"] })).code).toBe(3);
  });

  test("a fixture for the other transport is skipped, which is no pass", async () => {
    const result = await one(`# @transport http\n${file}`, "true", onLine(answer(1)));
    expect(result).toMatchObject({ verdict: "skip", code: 3 });
  });
});
