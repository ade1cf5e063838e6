import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { settle } from "../../../src/settle/load.ts";
import { root, run, scratch, witness } from "../../support/command.js";
import { fixedServer, toolsOf } from "../../support/fixed-server.js";

const PICKY = join(root, "test/support/clients/picky.js");
const picky = (weakness, blank = "{url}") => [process.execPath, PICKY, weakness, blank];

function withKeyword(count, at) {
  const tools = toolsOf(count);
  tools[at].inputSchema.properties.limit.multipleOf = 5;
  return tools;
}

test(
  "it finds the one keyword in one of 200 tools in under 40 runs, and the bundle shows it",
  { timeout: 240_000 },
  async () => {
    const { url, seen } = await fixedServer({ tools: withKeyword(200, 136) });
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

test("a client that works is ruled on after one run", async () => {
  const { url } = await fixedServer();
  const { settlement } = await settle(undefined, { client: picky("none"), against: { url } });
  expect(settlement).toMatchObject({ party: "none", replays: 1 });
});

test.each([
  [["--client", "true {url}"], /no session to put the client on trial/, 2],
  [["--client", "true", "--against", "http://127.0.0.1:9/mcp"], /Put \{url\}/, 2],
  [["--client", "true {url}", "--", "node"], /Put \{command\}/, 2],
  [["--client", "true {url}", "--fail-on-output", "("], /regular expression/, 2],
  [
    ["--client", "no-such-client {url}", "--against", "http://127.0.0.1:9/mcp"],
    /never contacted the server/,
    3,
  ],
])("settle %j says what is wrong", async (args, message, code) => {
  const ran = await witness(["settle", ...args]);
  expect(ran.stdout + ran.stderr).toMatch(message);
  expect(ran.code).toBe(code);
});
