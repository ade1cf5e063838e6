// Each kind of thing that a client can fail on, with the party and the cause that it must come to.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commandClient } from "../../src/client/client-program.ts";
import { recordHttp } from "../../src/record/proxy.ts";
import { settle } from "../../src/settle/load.ts";
import { root, run, scratch, witness } from "../support/command.js";
import { fixedServer, toolsOf } from "../support/fixed-server.js";

const PICKY = join(root, "test/support/clients/picky.js");
const picky = (weakness, blank = "{url}") => [process.execPath, PICKY, weakness, blank];
const SLOW = { timeout: 300_000 };
const withKeyword = toolsOf(3);
withKeyword[1].inputSchema.properties.limit.multipleOf = 5;
const longText = { "tools/call": { content: [{ type: "text", text: "word ".repeat(2000) }] } };

test.for([
  [
    "a message that arrives in two reads",
    "one-read",
    { type: "application/json", frame: (text) => [text.slice(0, 9), text.slice(9)] },
    "client",
    /more than one read/,
  ],
  [
    "an event that is never ended",
    "unended",
    { frame: (text) => `event: message\ndata: ${text}\n` },
    /^(?!client|none)/,
    /no blank line ends/,
  ],
  [
    "a response under another event name",
    "renamed",
    { frame: (text) => `event: reply\ndata: ${text}\n\n` },
    /^(?!client|none)/,
    /event: reply/,
  ],
  [
    "a priming event, and leaves before the response",
    "priming",
    { frame: (text) => ["id: 1\ndata:\n\n", `data: ${text}\n\n`] },
    "client",
    /has an SSE event with empty data/,
  ],
  [
    "a header",
    "charset",
    { type: "application/json; charset=utf-8" },
    "client",
    /Content-Type: application\/json; charset/,
  ],
  [
    "SSE framing, by a hang",
    "unnamed",
    { frame: (text) => `: hi\n\nid: 1\ndata: ${text}\n\n` },
    "client",
    /no "event:" line/,
    { timeoutMs: 2000 },
  ],
  [
    "the number of tools",
    "count",
    { tools: toolsOf(60) },
    "client",
    /41 entries in \.result\.tools/,
  ],
  [
    "the size of a text",
    "size",
    { results: longText },
    "client",
    /long string at \.result\.content\[0\]\.text \(it fails at [45]\d{3} /,
  ],
  [
    "a pattern in the output",
    "logs",
    { tools: withKeyword },
    "client",
    /multipleOf/,
    { failPattern: /skipped/ },
  ],
  [
    "a null cursor",
    "strict",
    { results: { "tools/list": { tools: toolsOf(3), nextCursor: null } } },
    "server",
    /"nextCursor": null/,
  ],
  [
    "a missing member",
    "strict",
    { tools: [...toolsOf(3), { name: "bare" }] },
    "server",
    /no \.result\.tools\[3\]\.inputSchema, in the tool "bare"/,
  ],
  [
    "an error",
    "none",
    { errors: { "tools/call": { code: -32603, message: "The database is down" } } },
    /^(?!client|none)/,
    /database is down/,
  ],
  [
    "its own deadline",
    "impatient",
    { delays: { "tools/call": 2500 } },
    /^(?!client|none)/,
    /tools\/call/,
  ],
  ["something that no answer holds", "wants-more", {}, "undetermined", /as plain as it can be/],
])("a client that fails on %s", SLOW, async ([, weakness, server, party, cause, options]) => {
  const { url } = await fixedServer(server);
  const { settlement } = await settle(undefined, {
    client: picky(weakness),
    against: { url },
    repeat: 2,
    ...options,
  });
  expect(settlement.ruling).toMatch(cause);
  expect(settlement.party).toMatch(party);
  if (party === "client" || party === "server") expect(settlement.differences).toHaveLength(1);
});

test("a capture needs no live server, and a mended client is not blamed", SLOW, async () => {
  const { url, seen } = await fixedServer({ tools: withKeyword });
  const out = join(scratch(), "session.jsonl");
  const proxy = await recordHttp({ url }, { out });
  await run(process.execPath, [PICKY, "keyword", proxy.url]);
  await proxy.close();
  expect((await settle(out, { client: picky("keyword"), repeat: 1 })).settlement.party).toBe(
    "client",
  );
  const { settlement } = await settle(out, { client: picky("none") });
  expect(settlement.ruling).toMatch(/does not bring back/);
  expect(settlement.party).not.toBe("client");
  expect(seen).toHaveLength(3);
});

test(
  "on stdio, a banner is the server's fault even if no response was recorded, and the bundle's server shows it",
  SLOW,
  async () => {
    const out = scratch();
    const server = join(out, "banner.mjs");
    writeFileSync(server, `console.log("Server ready");\nprocess.stdin.resume();`);
    const client = picky("none", "{command}");
    const { settlement } = await settle(undefined, {
      client,
      against: { command: [process.execPath, server] },
      out,
      repeat: 1,
    });
    expect(settlement).toMatchObject({
      party: "server",
      ruling: expect.stringContaining('the line "Server ready"'),
    });
    const repro = await run("sh", [join(out, "repro.sh"), client.join(" ")]);
    expect(repro).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("The control: the client works"),
    });
  },
);

test("a client that fails only now and then is not blamed", SLOW, async () => {
  const { url } = await fixedServer({ tools: withKeyword });
  const [failing, working] = [commandClient(picky("keyword")), commandClient(picky("none"))];
  let runs = 0;
  const client = {
    takes: ["url"],
    start: (server) => (++runs <= 2 ? failing : working).start(server),
  };
  const { settlement } = await settle(undefined, { client, against: { url } });
  expect(settlement.party).toBe("undetermined");
});

function manyTools(count, at) {
  const tools = toolsOf(count);
  tools[at].inputSchema.properties.limit.multipleOf = 5;
  return tools;
}

test(
  "it finds the one keyword in one of 200 tools in under 40 runs, and the bundle shows it",
  { timeout: 240_000 },
  async () => {
    const { url, seen } = await fixedServer({ tools: manyTools(200, 136) });
    const out = scratch();
    const client = picky("keyword").join(" ");
    const { stdout, code } = await witness([
      "settle",
      "--format",
      "json",
      "--out",
      out,
      "--client",
      client,
      "--against",
      url,
    ]);
    const { settlement, results } = JSON.parse(stdout);
    expect(settlement.party).toBe("client");
    expect(settlement.differences.map(({ description }) => description)).toEqual([
      'the answer to tools/list has "multipleOf": 5 at .result.tools[136].inputSchema.properties.limit.multipleOf, in the tool "tool_136"',
    ]);
    expect(settlement.replays).toBeLessThan(40);
    expect(results).toMatchObject([{ check: "settle/answer-accepted", verdict: "fail" }]);
    expect(code).toBe(1);
    expect(seen).toEqual(["initialize", "notifications/initialized", "tools/list"]);

    expect(readdirSync(out)).toEqual(
      expect.arrayContaining(["server.mjs", "repro.sh", "case-1.http"]),
    );
    expect(readFileSync(join(out, "server.mjs"), "utf8").match(/tool_\d+/g)).toEqual([
      "tool_136",
      "tool_136",
    ]);
    const repro = (command) => run("sh", [join(out, "repro.sh"), command]);
    expect(await repro(client)).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("The control: the client works"),
    });
    expect((await repro(picky("none").join(" "))).code).toBe(0);
    expect((await witness(["replay", out, "--against", url])).code).toBe(1);
    expect((await witness(["replay", out, "--against", (await fixedServer()).url])).code).toBe(0);
  },
);
